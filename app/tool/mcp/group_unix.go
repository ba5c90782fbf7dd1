//go:build unix

package mcp

import (
	"os/exec"
	"syscall"
)

// watchScript ends its process group when its input closes.
const watchScript = `trap '' TERM; read _; kill -TERM 0; sleep 1; kill -KILL 0`

// startInGroup starts a program in a process group of its own, and returns what ends that group.
//
// The group's first member is a shell that holds a pipe from this process. The kernel closes the
// pipe however this process ends, so not even kill -9 leaves the program or its children running.
func startInGroup(command *exec.Cmd) (stop func(), err error) {
	watcher := exec.Command("/bin/sh", "-c", watchScript)
	watcher.Env = []string{"PATH=/usr/bin:/bin"}
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := watcher.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watcher.Start(); err != nil {
		return startUnwatched(command)
	}
	go func() { _ = watcher.Wait() }() // it always ends by its own signal
	stop = func() { _ = pipe.Close() }

	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: watcher.Process.Pid}
	if err := command.Start(); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// startUnwatched is for a system without a shell, such as the Docker image. There, the end of
// the container's first process ends all others.
func startUnwatched(command *exec.Cmd) (stop func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }, nil
}
