package model

import (
	"context"
	"net/http"
	"time"
)

const proofTimeout = 10 * time.Second

// Check lists a provider's models and proves that it takes the key. The list alone does not:
// llama.cpp and OpenRouter, among others, give theirs to anyone.
func Check(ctx context.Context, m Model) ([]Info, error) {
	models, err := m.List(ctx)
	if err != nil {
		return nil, err
	}
	if r, ok := m.(*remote); ok {
		err = r.proveKey(ctx, r.configuredAPI().path(r.endpoint))
	}
	if err != nil {
		return nil, err
	}
	return models, nil
}

// proveKey asks for a reply with no model and no messages, if the list is public. A server
// looks at the key before the body, so nothing is loaded, generated or billed.
func (e *endpoint) proveKey(ctx context.Context, replyPath string) error {
	anonymous := e.provider
	anonymous.Key, anonymous.Headers = "", nil
	_, err := New(anonymous).List(ctx)
	if deniesAccess(err) {
		return nil
	}

	limited, cancel := context.WithTimeout(ctx, proofTimeout)
	defer cancel()
	answer, err := e.open(limited, replyPath, object{})
	if deniesAccess(err) {
		return err
	}
	if err == nil {
		_ = answer.Close()
	}
	return ctx.Err() // any other failure is the empty body's fault
}

func deniesAccess(err error) bool {
	failure := asError(err)
	return failure != nil && (failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden)
}
