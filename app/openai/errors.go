package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// Error is a refusal or a failure, as OpenAI's clients expect it.
type Error struct {
	Status int
	// Type follows from the Status if it is empty.
	Type, Code string
	// Param is the field to blame, such as "messages[2].role".
	Param   string
	Message string
	// Retry says that the same request may succeed later.
	Retry bool
}

func (e *Error) Error() string { return e.Message }

// Invalid returns the refusal of a field's value.
func Invalid(param, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	return &Error{Status: http.StatusBadRequest, Code: "invalid_value", Param: param, Message: message}
}

// OverBudget returns the refusal for a used-up budget. OpenAI's clients know it as their own, and do not retry.
func OverBudget(message string) *Error {
	const code = "insufficient_quota"
	return &Error{Status: http.StatusTooManyRequests, Type: code, Code: code, Message: message}
}

// MarshalJSON writes the object that an answer has under "error".
func (e *Error) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    *string `json:"code"`
	}{e.Message, cmp.Or(e.Type, typeOf(e.Status)), OrNull(e.Param), OrNull(e.Code)})
}

func typeOf(status int) string {
	switch {
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status >= http.StatusInternalServerError:
		return "server_error"
	default:
		return "invalid_request_error"
	}
}

// OrNull gives nil for a zero value, which OpenAI's formats have as null.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
