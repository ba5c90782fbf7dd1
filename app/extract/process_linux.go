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
