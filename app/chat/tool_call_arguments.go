package chat

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
)

// exactDigits is how many digits a 64-bit float always keeps.
const exactDigits = 15

// mayBeRounded reports whether JSON has a number that a browser may read as another, such as a long id.
// A person would then approve other arguments than those that are sent.
func mayBeRounded(arguments []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(arguments))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if token.Kind() != '0' {
			continue
		}
		if number := token.String(); len(number) > exactDigits || strings.ContainsAny(number, "eE") {
			return true
		}
	}
}
