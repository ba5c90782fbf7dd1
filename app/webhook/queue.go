package webhook

import (
	"encoding/json"
	"time"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// Payload is the body of a request to a webhook.
type Payload struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      eventData `json:"data"`
}

type eventData struct {
	chat.Event
	User chatOwner `json:"user"`
}

type chatOwner struct {
	ID         string `json:"id" db:"id"`
	ExternalID string `json:"externalId" db:"externalId"`
}

// Record stores a delivery for each webhook that wants the event. tx is the event's own transaction.
func (s *Sender) Record(tx core.App, event chat.Event) error {
	if s.unused.Load() {
		return nil
	}
	var webhooks []string
	err := tx.DB().NewQuery(`SELECT webhooks.id FROM webhooks, json_each(events) WHERE value = {:type}`).
		Bind(dbx.Params{"type": event.Type}).Column(&webhooks)
	if err != nil || len(webhooks) == 0 {
		return problem.Wrap(err, "find the webhooks for %s", event.Type)
	}
	owner, err := ownerOf(tx, event.Session)
	if err != nil {
		return err
	}
	now := types.NowDateTime()
	body, err := json.Marshal(Payload{event.Type, now.Time().Truncate(time.Millisecond), eventData{event, owner}})
	if err != nil {
		return err
	}

	for _, webhook := range webhooks {
		delivery, err := records.New[Delivery](tx)
		if err != nil {
			return err
		}
		delivery.Id = core.GenerateDefaultRandomId()
		delivery.SetWebhook(webhook)
		delivery.SetEvent(event.Type)
		delivery.SetPayload(body)
		delivery.SetUser(owner.ID)
		delivery.SetStatus(Pending)
		delivery.SetNextAttemptAt(now)
		if err := tx.SaveNoValidate(delivery); err != nil {
			return problem.Wrap(err, "save the delivery of %s", event.Type)
		}
	}
	return nil
}

// ownerOf gives the ids that a tool is given too. They are empty for a chat that is being deleted.
func ownerOf(tx core.App, session string) (owner chatOwner, err error) {
	err = tx.DB().NewQuery(`
		SELECT coalesce(u.id, '') AS id, coalesce(nullif(u.externalId, ''), s.externalUser, '') AS externalId
		FROM (SELECT 1) LEFT JOIN sessions s ON s.id = {:session} LEFT JOIN users u ON u.id = s.owner`).
		Bind(dbx.Params{"session": session}).One(&owner)
	return owner, problem.Wrap(err, "find the chat's owner")
}

// Resend makes a delivery due now, whatever has become of it. It keeps its id.
func (s *Sender) Resend(id string) (*Delivery, error) {
	return s.update(id, func(delivery *Delivery) {
		delivery.SetStatus(Pending)
		delivery.SetNextAttemptAt(types.NowDateTime())
	})
}

// update changes a delivery as it is inside the transaction, or returns problem.ErrNotFound.
func (s *Sender) update(id string, change func(*Delivery)) (delivery *Delivery, err error) {
	err = s.transact(func(tx core.App) error {
		delivery, err = records.ByID[Delivery](tx, id)
		if err != nil {
			return err
		}
		change(delivery)
		return problem.Wrap(tx.SaveNoValidate(delivery.IgnoreUnchangedFields(true)), "save the delivery")
	})
	return delivery, err
}

// transact takes one turn at the writer for all webhooks, so that a backlog cannot crowd out replies.
func (s *Sender) transact(fn func(tx core.App) error) error {
	return s.writes.Transact(s.app, "webhooks", fn)
}
