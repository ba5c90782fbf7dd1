package mcp

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// viaEnv matches the first line of a script such as npx, which looks for its interpreter in PATH.
var viaEnv = regexp.MustCompile(`^#! ?/usr/bin/env +([\w.]+)\s*$`)

// command builds an entry's process, with only the environment that the entry names.
func (e entry) command() (*exec.Cmd, error) {
	path, err := e.lookPath(e.Command)
	if err != nil {
		return nil, err
	}
	command := exec.Command(path)
	// The script would look in the entry's PATH, which mostly has none.
	if match := viaEnv.FindStringSubmatch(firstLine(path)); match != nil {
		if interpreter, err := e.lookPath(match[1]); err == nil {
			command = exec.Command(interpreter, path)
		}
	}
	for _, arg := range e.Args {
		command.Args = append(command.Args, string(arg))
	}
	command.Dir = e.Dir
	command.Env = []string{} // nil would pass on all of Chatkeep's
	for name, value := range e.Env {
		command.Env = append(command.Env, name+"="+string(value))
	}
	// Without a PATH to extend, npx cannot find the package that it has installed. This one is made
	// up of Node's folder and the system's, and so still passes on nothing of Chatkeep's.
	if _, named := e.Env["PATH"]; !named && filepath.Base(path) == "npx" {
		command.Env = append(command.Env, "PATH="+filepath.Dir(command.Path)+":/usr/bin:/bin")
	}
	return command, nil
}

// lookPath finds a program in the entry's PATH and then in Chatkeep's, or by its path from the entry's folder.
func (e entry) lookPath(name string) (string, error) {
	if filepath.Base(name) == name {
		for _, folder := range filepath.SplitList(string(e.Env["PATH"])) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
				return path, nil
			}
		}
		return exec.LookPath(name)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(e.Dir, name)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return exec.LookPath(path)
}

// firstLine is empty for a file that cannot be read.
func firstLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _, _ := bufio.NewReader(file).ReadLine()
	return string(line)
}
