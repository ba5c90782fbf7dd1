package model

import (
	"context"
	"errors"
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
	switch m := m.(type) {
	case openAIModel:
		err = m.proveKey(ctx, m.base.Path+"/chat/completions")
	case anthropicModel:
		err = m.proveKey(ctx, m.root()+"/messages")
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
	failure, ok := errors.AsType[*Error](err)
	return ok && (failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden)
}
