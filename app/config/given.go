package config

import "os"

// Given reports whether this process was started with a variable, or with its _FILE form.
// A Config cannot tell, because it holds a default in the place of a missing one.
func Given(variable string) bool {
	return os.Getenv(variable) != "" || os.Getenv(variable+"_FILE") != ""
}
