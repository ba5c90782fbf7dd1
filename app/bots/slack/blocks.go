package slack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"github.com/chatkeep/chatkeep/app/bots"
	"github.com/chatkeep/chatkeep/app/bots/richtext"
)

const thumbsAction, choiceAction = "thumbs", "choice"

// blocks sets a part as rich text, in which a mention is an element and never a string.
func blocks(part bots.Part) []slack.Block {
	blocks := []slack.Block{slack.NewRichTextBlock(part.Key, sections(part.Text)...)}
	if part.Choices != nil {
		var buttons []slack.BlockElement
		for i, choice := range part.Choices {
			action := choiceAction + strconv.Itoa(i)
			buttons = append(buttons, slack.NewButtonBlockElement(action, choice.Value, plainText(choice.Label)))
		}
		return append(blocks, slack.NewActionBlock("", buttons...))
	}
	if part.Thumbs == nil {
		return blocks
	}
	up := slack.NewFeedbackButton(plainText("Good reply"), part.Thumbs[0])
	down := slack.NewFeedbackButton(plainText("Bad reply"), part.Thumbs[1])
	thumbs := slack.NewFeedbackButtonsBlockElement(thumbsAction, up, down)
	return append(blocks, slack.NewContextActionsBlock("", thumbs))
}

func plainText(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// sections groups spans into code blocks, quotations and the text between them.
func sections(text richtext.Text) (list []slack.RichTextElement) {
	const boxed = richtext.Pre | richtext.Quote
	for len(text) > 0 {
		kind := text[0].Style & boxed
		end := slices.IndexFunc(text, func(s richtext.Span) bool { return s.Style&boxed != kind })
		if end < 0 {
			end = len(text)
		}
		run := elements(text[:end])
		text = text[end:]
		switch {
		case len(run) == 0:
		case kind == richtext.Pre:
			list = append(list, &slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: run})
		case kind == richtext.Quote:
			list = append(list, &slack.RichTextQuote{Type: slack.RTEQuote, Elements: run})
		default:
			list = append(list, slack.NewRichTextSection(run...))
		}
	}
	return list
}

// elements leaves out the line breaks around a section, which Slack sets apart by itself.
func elements(run richtext.Text) (list []slack.RichTextSectionElement) {
	for i, span := range run {
		if i == 0 {
			span.Text = strings.TrimLeft(span.Text, "\n")
		}
		if i == len(run)-1 {
			span.Text = strings.TrimRight(span.Text, "\n")
		}
		switch {
		case span.Text == "":
		case span.URL != "":
			list = append(list, slack.NewRichTextSectionLinkElement(span.URL, span.Text, styleOf(span.Style)))
		default:
			list = append(list, slack.NewRichTextSectionTextElement(span.Text, styleOf(span.Style)))
		}
	}
	return list
}

func styleOf(s richtext.Style) *slack.RichTextSectionTextStyle {
	style := slack.RichTextSectionTextStyle{
		Bold: s&richtext.Bold != 0, Italic: s&richtext.Italic != 0,
		Strike: s&richtext.Strike != 0, Code: s&richtext.Code != 0,
	}
	if style == (slack.RichTextSectionTextStyle{}) {
		return nil
	}
	return &style
}
