package aisdk_test

import (
	"errors"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/aisdk"
	"github.com/chatkeep/chatkeep/app/chat/chattest"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/writequeue"
)

func TestAttachmentsAreCheckedWithoutTheWriter(t *testing.T) {
	db := chattest.New(t)
	ann := db.AddUser(access.Member).Actor()
	service := aisdk.New(db.App, db.Chats, new(writequeue.Queue), nil)
	binary := aisdk.Part{Type: "file", URL: "data:text/plain;base64,AAAA"}
	request := aisdk.Request{ID: "chat", Message: &aisdk.Message{ID: "m", Role: "user", Parts: []aisdk.Part{binary}}}

	refusal := make(chan error, 1)
	err := db.App.RunInTransaction(func(core.App) error {
		go func() {
			_, err := service.Submit(ann, request)
			refusal <- err
		}()
		select {
		case err := <-refusal:
			return err
		case <-time.After(10 * time.Second):
			return errors.New("it waits for the writer")
		}
	})
	if invalid, ok := errors.AsType[*problem.InvalidError](err); !ok || invalid.Field != "files" {
		t.Errorf("got %v, want a refusal of the file", err)
	}
}
