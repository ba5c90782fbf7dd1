package extract

import (
	"fmt"
	"os"
	"syscall"
)

// ownProgram names the program that is running, even if an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// lowerPriority gives replies the CPU first, and has the child killed before the server when memory runs out.
// A child still does its work where either is forbidden.
func lowerPriority(pid int) {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, pid, childNiceness) // a group's priority reaches all its threads
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
}

// mayCompile reports whether memory may be made executable, which systemd's MemoryDenyWriteExecute forbids.
func mayCompile() bool {
	memory, err := syscall.Mmap(-1, 0, 1, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return false
	}
	err = syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_EXEC)
	_ = syscall.Munmap(memory)
	return err == nil
}
