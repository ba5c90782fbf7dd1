//go:build !unix

package mcp

import "os/exec"

// startInGroup starts a program, and returns what ends it. If Chatkeep is killed, the program
// learns of that only by the end of its input.
func startInGroup(command *exec.Cmd) (stop func(), err error) {
	if err := command.Start(); err != nil {
		return nil, err
	}
	return func() { _ = command.Process.Kill() }, nil
}
