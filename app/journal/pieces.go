package journal

import (
	"strconv"
	"strings"
)

// Pieces says how a reply was cut into rows, and in what order: "r12t5" is 12 bytes of reasoning and
// then 5 of text. Whatever has been shown keeps its cuts, after a restart too. So readers who
// number their events can make one of each piece, and will all agree on the numbers.
type Pieces string

// Piece is one entry of Pieces.
type Piece struct {
	Kind byte
	Size int
}

// Kinds of Piece.
const (
	TextPiece      = 't'
	ReasoningPiece = 'r'
	// StepPiece ends a step, and holds no text. Its Size is how many sources the reply has by then.
	StepPiece = 's'
)

// With returns p and one more piece.
func (p Pieces) With(piece Piece) Pieces { return Pieces(piece.append([]byte(p))) }

// Next returns the first piece and the others. p must not be empty.
func (p Pieces) Next() (Piece, Pieces) {
	rest := strings.TrimLeft(string(p[1:]), "0123456789")
	size, _ := strconv.Atoi(string(p[1 : len(p)-len(rest)])) // only a superuser's edit can lack it
	return Piece{Kind: p[0], Size: size}, Pieces(rest)
}

func (p Piece) append(b []byte) []byte {
	return strconv.AppendInt(append(b, p.Kind), int64(p.Size), 10)
}

// cutter keeps the Pieces of a growing reply.
type cutter struct {
	pieces strings.Builder
	// text and reasoning are how many bytes the pieces cover.
	text, reasoning int
}

// cutAt makes pieces of whatever is new in a reply of these lengths, and returns all pieces.
func (c *cutter) cutAt(text, reasoning int) Pieces {
	var buffer [20]byte
	if reasoning > c.reasoning {
		c.pieces.Write(Piece{ReasoningPiece, reasoning - c.reasoning}.append(buffer[:0]))
	}
	if text > c.text {
		c.pieces.Write(Piece{TextPiece, text - c.text}.append(buffer[:0]))
	}
	c.text, c.reasoning = text, reasoning
	return Pieces(c.pieces.String())
}

// reset starts again from a reply that has these pieces and lengths.
func (c *cutter) reset(pieces Pieces, text, reasoning int) {
	c.pieces.Reset()
	c.pieces.WriteString(string(pieces))
	c.text, c.reasoning = text, reasoning
}
