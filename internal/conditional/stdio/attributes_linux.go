package stdio

import "syscall"

// attributes give the server a process group of its own, and have it signalled if the guard is killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
