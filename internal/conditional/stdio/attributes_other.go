//go:build !linux

package stdio

import "syscall"

// attributes give the server a process group of its own. If the guard is killed, the server sees its input end.
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
