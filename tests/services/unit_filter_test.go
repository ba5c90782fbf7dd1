//go:build services && linux

package services_test

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const denyExecutableMemory = "\nMemoryDenyWriteExecute=yes\n"

type object = map[string]any

// seccompProfile writes what a unit says of system calls, sockets and executable memory as a container's
// profile, since a test cannot start systemd. It returns the profile's path.
func seccompProfile(t *testing.T, unit string) string {
	var allowed []string
	var rules []object
	allowOnlyIf := func(call string, argument, mask, value int) {
		condition := object{"index": argument, "op": "SCMP_CMP_MASKED_EQ", "value": mask, "valueTwo": value}
		rules = append(rules, object{"names": []string{call}, "action": "SCMP_ACT_ALLOW", "args": []object{condition}})
		allowed = slices.DeleteFunc(allowed, func(name string) bool { return name == call })
	}
	settings := map[string][]string{}
	for line := range strings.Lines(unit) {
		name, values, _ := strings.Cut(line, "=")
		settings[name] = append(settings[name], strings.Fields(values)...)
	}

	for _, filter := range settings["SystemCallFilter"] {
		group, denies := strings.CutPrefix(filter, "~")
		calls := systemCalls(t, group)
		if denies {
			allowed = slices.DeleteFunc(allowed, func(name string) bool { return slices.Contains(calls, name) })
		} else {
			allowed = append(allowed, calls...)
		}
	}
	// buildah changes the user after it has loaded the profile; systemd does so before.
	allowed = append(allowed, "setgroups", "setresgid", "setresuid", "capset")

	families := map[string]int{"AF_INET": syscall.AF_INET, "AF_INET6": syscall.AF_INET6, "AF_UNIX": syscall.AF_UNIX}
	for _, family := range settings["RestrictAddressFamilies"] {
		allowOnlyIf("socket", 0, 0xFF, families[family])
	}
	if slices.Contains(settings["MemoryDenyWriteExecute"], "yes") {
		allowOnlyIf("mprotect", 2, syscall.PROT_EXEC, 0)
		allowOnlyIf("mmap", 2, syscall.PROT_EXEC, 0)
		allowOnlyIf("mmap", 2, syscall.PROT_WRITE, 0)
	}
	rules = append(rules, object{"names": allowed, "action": "SCMP_ACT_ALLOW"})
	// Without a number, buildah has a refused call report success.
	profile, err := json.Marshal(object{
		"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": int(syscall.EPERM), "syscalls": rules,
	})
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, t.TempDir(), "seccomp.json", string(profile))
}

// systemCalls asks systemd which calls a group such as @system-service stands for.
func systemCalls(t *testing.T, name string) (calls []string) {
	if !strings.HasPrefix(name, "@") {
		return []string{name}
	}
	for line := range strings.Lines(outputOf(t, program(t, "systemd-analyze", "syscall-filter", name))) {
		member := strings.TrimSpace(line)
		if member != name && member != "" && !strings.HasPrefix(member, "#") {
			calls = append(calls, systemCalls(t, member)...)
		}
	}
	return calls
}
