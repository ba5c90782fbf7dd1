//go:build unix && !linux

package extract

import (
	"os"
	"syscall"
)

func ownProgram() (string, error) { return os.Executable() }

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// lowerPriority gives replies the CPU first. A child still does its work where that is forbidden.
func lowerPriority(pid int) { _ = syscall.Setpriority(syscall.PRIO_PROCESS, pid, childNiceness) }

func mayCompile() bool { return true }
