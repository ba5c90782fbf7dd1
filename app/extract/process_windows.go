package extract

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func ownProgram() (string, error) { return os.Executable() }

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.BELOW_NORMAL_PRIORITY_CLASS | windows.CREATE_NEW_PROCESS_GROUP}
}

// lowerPriority has nothing to do, since the child starts at a low priority.
func lowerPriority(int) {}

func mayCompile() bool { return true }
