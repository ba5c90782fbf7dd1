package bots

import (
	"strings"

	"github.com/pocketbase/dbx"

	"github.com/chatkeep/chatkeep/app/access"
	"github.com/chatkeep/chatkeep/app/chat"
)

// A thumb's button has one of these, then the id of the reply.
const thumbUp, thumbDown = "up:", "down:"

// rate stores the press of a thumb with this value, and reports whether it counted.
func (in *Inbox) rate(update Update, thumb string) (counted bool, err error) {
	rating := chat.Rating{Value: 1, Source: in.worker.service, ExternalAuthor: update.Sender}
	if id, isUp := strings.CutPrefix(thumb, thumbUp); isUp {
		rating.Message = id
	} else {
		rating.Message, rating.Value = strings.TrimPrefix(thumb, thumbDown), -1
	}
	err = in.once(update, func(u *updateTx) error {
		person, err := u.findOrAddSender()
		if err != nil || !person.isAdmitted() {
			return err
		}
		// A client can send any value, so the reply must be one from this room.
		err = u.tx.DB().NewQuery(`SELECT TRUE FROM messages JOIN bot_chats USING (session)
			WHERE messages.id = {:id} AND role = 'assistant' AND service = {:service} AND room = {:room}`).
			Bind(dbx.Params{"id": rating.Message, "service": u.service, "room": u.Place.Room}).Row(&counted)
		if err != nil {
			return ignoreNoRows(err)
		}
		rating.Author = person.User()
		_, err = u.chats.Rate(access.Server, rating)
		return err
	})
	return counted, err
}
