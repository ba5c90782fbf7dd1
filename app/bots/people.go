package bots

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/problem"
	"github.com/chatkeep/chatkeep/app/records"
)

// maxStrangers is how many people who are not admitted are kept for an admin to allow.
const maxStrangers = 50

const privateNote = "This bot is private. If you have a Chatkeep account, get a code under Settings, Account, " +
	"and send `/link CODE` here. If not, ask an admin to allow you. Your ID is `%s`."

const suspendedNote = "Your Chatkeep account is suspended. An admin can restore it."

func findPerson(app core.App, service, id string) (*Person, error) {
	person, err := records.First[Person](app, dbx.HashExp{"service": service, "externalId": id})
	if err != nil || person.User() == "" {
		return person, err
	}
	person.suspended, err = access.IsSuspended(app, person.User())
	return person, err
}

// findOrAddSender returns the record of the update's sender, with their name up to date.
func (u *updateTx) findOrAddSender() (*Person, error) {
	person, err := findPerson(u.tx, u.service, u.Sender)
	if errors.Is(err, problem.ErrNotFound) {
		person, err = u.newStranger()
	}
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%.200s", cmp.Or(u.Name, person.Name()))
	if !person.IsNew() && name == person.Name() {
		return person, nil
	}
	person.SetName(name)
	return person, problem.Wrap(u.tx.Save(person), "save the sender")
}

// refuseStranger tells a stranger or a suspended user why they get no answers, unless they were
// told lately and have not asked.
func (u *updateTx) refuseStranger(person *Person, asked bool) error {
	note, key := fmt.Sprintf(privateNote, u.Sender), "turned away "
	if person.suspended {
		note, key = suspendedNote, "suspended "
	}
	isFirst, err := u.storeKey(key + person.Id)
	if err != nil || !isFirst && !asked {
		return err
	}
	return u.sendNote(note)
}

// newStranger makes room among the strangers, and returns an unsaved one.
func (u *updateTx) newStranger() (*Person, error) {
	_, err := execute(u.tx, `DELETE FROM bot_people WHERE id IN (
		SELECT id FROM bot_people WHERE service = {:service} AND NOT allowed AND user = ''
		ORDER BY rowid DESC LIMIT -1 OFFSET {:keep})`,
		dbx.Params{"service": u.service, "keep": maxStrangers - 1})
	if err != nil {
		return nil, fmt.Errorf("delete the oldest strangers: %w", err)
	}
	person, err := records.New[Person](u.tx)
	if err != nil {
		return nil, err
	}
	person.SetService(u.service)
	person.SetExternalID(u.Sender)
	return person, nil
}

// SetName records what a person is called, for a messenger whose updates do not say.
func (in *Inbox) SetName(sender, name string) error {
	return in.worker.transact(Update{Sender: sender, Name: name}, func(u *updateTx) error {
		_, err := u.findOrAddSender()
		return err
	})
}

// DeleteLinkedPeople deletes the people who are linked to a user. It belongs in the transaction
// that deletes the user, because a bot admits a linked person without looking the user up.
func DeleteLinkedPeople(tx core.App, user string) error {
	_, err := tx.DB().Delete(People, dbx.HashExp{"user": user}).Execute()
	return problem.Wrap(err, "delete the user's messenger accounts")
}
