package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Only Linux tells what this file asks about other processes. Elsewhere every answer is 0.

// processorTime is what the processes have used, in all their threads. It reads their clocks, because /proc counts in
// hundredths of a second.
func processorTime(pids ...int) (sum time.Duration) {
	const schedulerClock = 2
	for _, pid := range pids {
		var used unix.Timespec
		if runtime.GOOS == "linux" && unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) == nil { // as clock_getcpuclockid does
			sum += time.Duration(used.Nano())
		}
	}
	return sum
}

// familyTime is the processor time of a process and its children, living or ended, but for some living ones.
func familyTime(parent int, except []int) time.Duration {
	for {
		_, ended := kinOf(parent)
		family := []int{parent}
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil && !slices.Contains(except, pid) {
				if its, _ := kinOf(pid); its == parent {
					family = append(family, pid)
				}
			}
		}
		living := processorTime(family...)
		if _, now := kinOf(parent); now == ended { // else a child was counted twice, or not at all
			return living + ended
		}
	}
}

// kinOf returns a process's parent, and the processor time of its children that have ended.
func kinOf(pid int) (parent int, ended time.Duration) {
	const ppid, cutime, cstime, tick = 1, 13, 14, 10 * time.Millisecond // counted from the field after the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	values := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(values) <= cstime {
		return 0, 0
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(string(values[i]))
		return n
	}
	return number(ppid), time.Duration(number(cutime)+number(cstime)) * tick
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory returns the sum of the processes' peak resident bytes.
func peakMemory(pids ...int) (sum int64) {
	for _, pid := range pids {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if match := highWaterMark.FindSubmatch(status); match != nil {
			kb, _ := strconv.ParseInt(string(match[1]), 10, 64)
			sum += kb << 10
		}
	}
	return sum
}

// restartPeak makes peakMemory count from now.
func restartPeak(pids ...int) {
	for _, pid := range pids {
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0o600)
	}
}
