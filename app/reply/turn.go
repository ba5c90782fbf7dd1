package reply

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/chatkeep/chatkeep/app/agent"
	"github.com/chatkeep/chatkeep/app/chat"
	"github.com/chatkeep/chatkeep/app/model"
)

const (
	tokensPerImage = 1000

	// noReply keeps the speakers alternating, as many chat templates demand.
	noReply      = "[no reply]"
	onlyPictures = "[a picture]"
)

// turn is a user message and whatever answered it.
type turn struct {
	id               string
	question, answer string
	// steps come between the question and the answer.
	steps  []*step
	images []chat.Attachment
	// textFiles have yet to be read into the question.
	textFiles []chat.Attachment
	// failure is the message's only answer, if that failed before its first word.
	failure *chat.Message
	leftOut []Omission

	// isPrompt marks the turn that the task answers. It has earlierSteps, from replies
	// before the task's, if a program has gone on with its functions' results.
	isPrompt     bool
	earlierSteps int
}

// answer is a reply on a branch, with the results of the functions that it called.
type answer struct {
	*chat.Message
	results functionResults
}

// turnsBefore yields a branch's turns, newest first.
func turnsBefore(chats *chat.Store, session, from string) iter.Seq2[*turn, error] {
	return func(yield func(*turn, error) bool) {
		hasCalls, err := chats.HasToolCalls(session)
		if err != nil {
			yield(nil, err)
			return
		}
		var answers []answer // newest first
		var oldest *chat.Message
		results, isPrompt := functionResults{}, true
		yieldTurn := func(question *chat.Message) bool {
			next, err := newTurn(chats, question, answers, hasCalls)
			if err == nil && isPrompt {
				next.markAsPrompt()
			}
			answers, isPrompt = nil, false
			return yield(next, err)
		}
		for node, err := range chats.Branch(session, from) {
			if err != nil {
				yield(nil, err)
				return
			}
			oldest = node
			switch node.Role() {
			case chat.RoleTool:
				results[node.ClientID()] = node
			case chat.RoleAssistant:
				answers = append(answers, answer{node, results})
				results = functionResults{}
			case chat.RoleUser:
				if !yieldTurn(node) {
					return
				}
			}
		}
		// A program's history need not open with a question.
		if oldest != nil && oldest.IsSupplied() && (isPrompt || len(answers) > 0) {
			yieldTurn(oldest)
		}
	}
}

func newTurn(chats *chat.Store, prompt *chat.Message, answers []answer, hasCalls bool) (*turn, error) {
	t := &turn{id: prompt.Id}
	for _, answer := range slices.Backward(answers) {
		if err := t.addAnswer(chats, answer, hasCalls); err != nil {
			return nil, err
		}
	}
	if len(answers) == 1 && answers[0].Status() == chat.Failed && t.answer == "" && len(t.steps) == 0 {
		t.failure = answers[0].Message
	}
	if prompt.Role() != chat.RoleUser {
		return t, nil
	}
	t.question = prompt.Content()
	if name := prompt.Speaker(); name != "" {
		t.question = name + ": " + t.question
	}

	files, err := chats.Attachments(prompt)
	for _, file := range files {
		switch file.Kind {
		case chat.ImageFile:
			t.images = append(t.images, file)
		case chat.TextFile:
			t.textFiles = append(t.textFiles, file)
		case chat.MissingFile:
			t.leaveOut(filesMissing, file)
		case chat.OtherFile:
			t.leaveOut(filesUnsupported, file)
		}
	}
	return t, err
}

// markAsPrompt makes whatever has answered the turn so far precede the task's own steps.
func (t *turn) markAsPrompt() {
	if t.answer != "" {
		t.steps, t.answer = append(t.steps, &step{text: t.answer}), ""
	}
	t.isPrompt, t.earlierSteps = true, len(t.steps)
}

// addAnswer looks for the answer's steps only if its chat has any.
func (t *turn) addAnswer(chats *chat.Store, answer answer, hasCalls bool) error {
	text := answer.Content()
	if hasCalls {
		steps, rest, err := stepsOf(chats, answer.Id, text, 0)
		if err == nil {
			err = answer.results.addTo(chats, steps)
		}
		if err != nil {
			return err
		}
		if len(steps) > 0 {
			steps[0].text, t.answer = joinStep(t.answer, steps[0].text), ""
		}
		t.steps, text = append(t.steps, steps...), rest
	}
	switch {
	case strings.TrimSpace(text) != "":
		t.answer = joinStep(t.answer, text)
	case len(answer.Files()) > 0:
		t.answer = joinStep(t.answer, onlyPictures)
	}
	return nil
}

func (t *turn) readTextFiles(chats *chat.Store) error {
	parts := []string{t.question}
	for _, file := range t.textFiles {
		text, err := chats.AttachmentText(file)
		switch {
		case errors.Is(err, chat.ErrNotText):
			t.leaveOut(filesUnsupported, file)
		case err != nil:
			return err
		default:
			parts = append(parts, fmt.Sprintf("\n\n<file name=%q>\n", file.Name), text, "\n</file>")
		}
	}
	t.question, t.textFiles = strings.Join(parts, ""), nil
	return nil
}

func (t *turn) leaveOut(reason string, file chat.Attachment) {
	i := slices.IndexFunc(t.leftOut, func(o Omission) bool { return o.Reason == reason })
	if i < 0 {
		i = len(t.leftOut)
		t.leftOut = append(t.leftOut, Omission{Reason: reason, Message: t.id})
	}
	t.leftOut[i].Files = append(t.leftOut[i].Files, fmt.Sprintf("%.100s", file.Name))
}

// hadImagesRefusedBy reports whether this very agent and model have failed the turn for its images.
func (t *turn) hadImagesRefusedBy(client *agent.Client) bool {
	return t.failure != nil && t.failure.FinishReason() == finishImagesRefused &&
		t.failure.Agent() == client.AgentID && t.failure.Model() == client.Request.Model
}

// dropImages leaves out the turn's images, as refused.
func (t *turn) dropImages() {
	for _, image := range t.images {
		t.leaveOut(imagesRefused, image)
	}
	t.images = nil
}

// size counts a text file that is still unread by its bytes alone.
func (t *turn) size() size {
	s := sizeOf(t.question).plus(sizeOf(t.answer))
	for _, step := range t.steps {
		s = s.plus(step.size())
	}
	for _, file := range t.textFiles {
		s.textBytes += file.Size
	}
	for _, image := range t.images {
		s = s.plus(size{tokens: tokensPerImage, imageBytes: image.Size})
	}
	return s
}

// messages are all of the turn's but the answer.
func (t *turn) messages() []model.Message {
	messages := []model.Message{t.userMessage()}
	for _, step := range t.steps {
		messages = append(messages, step.message())
	}
	return messages
}

func (t *turn) userMessage() model.Message {
	message := model.Message{Role: model.User, Text: t.question, Images: imagesAmong(t.images)}
	files := 0
	for _, omitted := range t.leftOut {
		files += len(omitted.Files)
	}
	if files > 0 {
		message.Text += fmt.Sprintf("\n\n[files left out: %d]", files)
	}
	return message
}
