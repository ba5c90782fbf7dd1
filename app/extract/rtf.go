package extract

import (
	"bytes"
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/chatkeep/chatkeep/app/plaintext"
)

// rtfGroup is the state between a pair of braces.
type rtfGroup struct {
	flow *rtfFlow
	// kind is the word that gave the group a flow of its own, such as footnote.
	kind string

	skipped, inFontTable bool
	hidden, deleted      bool
	font                 int
	style                textStyle
	// fallback is how many bytes follow each \u, for readers that know no Unicode.
	fallback int
}

// rtfFlow collects the text of the body, or of a note, a header or a text box.
type rtfFlow struct {
	out     writer
	line    strings.Builder
	marker  string
	inTable bool
	cells   []cell
	rows    [][]cell
}

type rtfReader struct {
	rtfGroup
	outer []rtfGroup
	body  *rtfFlow
	notes notes

	codePage, defaultFont int
	fontCodePages         map[int]int
	fontNames             map[int]string
	margins               map[string]bool

	// undecoded collects bytes, since a character of an East Asian code page takes two.
	undecoded     []byte
	toSkip        int
	highSurrogate rune
	// optional is set after \*, which tells a reader to skip the group unless it knows the next word.
	optional bool
}

func readRTF(content []byte) (Document, error) {
	r := rtfReader{
		body: new(rtfFlow), codePage: 1252,
		fontCodePages: map[int]int{}, fontNames: map[int]string{}, margins: map[string]bool{},
	}
	r.rtfGroup = rtfGroup{flow: r.body, fallback: 1}
	content = bytes.TrimLeft(content, "\uFEFF \r\n")
	for len(content) > 0 && len(r.outer) <= maxNesting {
		var token rtfToken
		token, content = nextRTFToken(content)
		r.take(token)
		if len(r.outer) == 0 {
			r.finish(r.body)
			return r.body.out.document(), nil
		}
	}
	return Document{}, errMalformed
}

func (r *rtfReader) take(token rtfToken) {
	if token.word == "" {
		skipped := min(r.toSkip, len(token.text))
		r.toSkip -= skipped
		if r.isShown() {
			r.undecoded = append(r.undecoded, token.text[skipped:]...)
		}
		if r.inFontTable && !r.skipped && r.fontNames[r.font] == "" {
			r.fontNames[r.font] = strings.Trim(string(token.text), " ;")
		}
		return
	}
	if len(r.undecoded) > 0 {
		r.writeText(plaintext.DecodeAs(r.undecoded, codePageLabel(cmp.Or(r.fontCodePages[r.font], r.codePage))))
		r.undecoded = r.undecoded[:0]
	}
	optional := r.optional
	r.optional, r.toSkip = token.word == "*", 0
	switch {
	case token.word == "{":
		r.outer = append(r.outer, r.rtfGroup)
		r.kind = ""
	case token.word == "}":
		r.closeGroup()
	case !r.skipped:
		r.destination(token.word, optional)
		r.setting(token)
		r.content(token)
	}
}

func (r *rtfReader) isShown() bool { return !r.skipped && !r.inFontTable && !r.hidden && !r.deleted }

func (r *rtfReader) write(text string) {
	if r.isShown() {
		r.flow.line.WriteString(text)
	}
}

// writeText is write for the file's own characters, to which its font and style apply.
func (r *rtfReader) writeText(text string) {
	r.write(r.style.apply(r.flow.line.String(), asDrawnIn(r.fontNames[r.font], text)))
}

// destination handles the words that say where a group's text goes.
func (r *rtfReader) destination(word string, optional bool) {
	switch word {
	case "fonttbl":
		r.inFontTable = true
	case "footnote", "annotation", "shptxt", "listtext", "pntext", "fldinst",
		"header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf":
		r.kind, r.flow = word, new(rtfFlow)
	case "colortbl", "stylesheet", "info", "pict", "sp", "shprslt", "nonshppict", "nonesttables",
		"listtable", "listoverridetable", "revtbl", "objdata", "xe", "tc", "pntxta", "pntxtb":
		r.skipped = true
	case "shpinst", "nesttableprops": // they lead to a text box, and to the end of an inner row
	default:
		r.skipped = optional
	}
}

func (r *rtfReader) setting(token rtfToken) {
	switch token.word {
	case "ansicpg":
		r.codePage = token.number
	case "deff":
		r.defaultFont, r.font = token.number, token.number
	case "f":
		r.font = token.number
	case "fcharset":
		r.fontCodePages[r.font] = rtfCodePages[token.number]
	case "uc":
		r.fallback = max(token.number, 0)
	case "v":
		r.hidden = token.number != 0
	case "deleted":
		r.deleted = token.number != 0
	case "strike", "striked":
		r.style.struck = token.number != 0
	case "super", "sub", "nosupersub":
		r.style.raised = token.word == "super"
	case "up":
		r.style.raised = token.number != 0
	case "plain":
		r.font, r.hidden, r.deleted, r.style = r.defaultFont, false, false, textStyle{}
	}
}

func (r *rtfReader) content(token rtfToken) {
	if !r.isShown() && token.word != "cell" && token.word != "row" {
		return
	}
	flow := r.flow
	switch token.word {
	case "u":
		r.unicode(rune(uint16(token.number)))
	case "pard", "intbl":
		flow.inTable = token.word == "intbl"
	case "par", "sect", "page":
		r.endParagraph(flow)
	case "cell":
		flow.cells = append(flow.cells, cell{text: flow.line.String()})
		flow.line.Reset()
		flow.marker = ""
	case "row":
		flow.rows = append(flow.rows, flow.cells)
		flow.cells = nil
	default:
		r.write(r.style.apply(flow.line.String(), rtfCharacters[token.word]))
	}
}

func (r *rtfReader) unicode(unit rune) {
	r.toSkip = r.fallback
	switch {
	case !utf16.IsSurrogate(unit):
		r.writeText(string(unit))
	case unit < 0xDC00:
		r.highSurrogate = unit
	default:
		r.writeText(string(utf16.DecodeRune(r.highSurrogate, unit)))
	}
}

func (r *rtfReader) closeGroup() {
	if len(r.outer) == 0 {
		return
	}
	closed := r.rtfGroup
	r.rtfGroup = r.outer[len(r.outer)-1]
	r.outer = r.outer[:len(r.outer)-1]
	if closed.kind == "" || closed.deleted {
		return
	}
	r.finish(closed.flow)
	text := closed.flow.out.text.String()
	switch closed.kind {
	case "footnote":
		r.write(r.notes.footnote(text))
	case "annotation":
		r.notes.comment("", text)
	case "fldinst":
		r.write(symbolOfField(text))
	case "shptxt":
		r.notes.aside(text)
	case "listtext", "pntext":
		r.flow.marker = text
		if !strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsAny(text, ".)") {
			r.flow.marker = "-" // a bullet is a letter of some font of symbols
		}
	default:
		if !r.margins[text] && !isNumber(text) {
			r.notes.aside(text)
		}
		r.margins[text] = true
	}
}

func (r *rtfReader) finish(flow *rtfFlow) {
	flow.inTable = false
	r.endParagraph(flow)
}

func (r *rtfReader) endParagraph(flow *rtfFlow) {
	if flow.inTable {
		flow.line.WriteByte('\n')
		return
	}
	flow.out.table(append(flow.rows, flow.cells))
	if flow.marker != "" {
		flow.out.item(0, flow.marker, flow.line.String())
	} else {
		flow.out.paragraph(flow.line.String())
	}
	flow.line.Reset()
	flow.marker, flow.rows, flow.cells = "", nil, nil
	if flow == r.body {
		r.notes.flush(&flow.out)
	}
}
