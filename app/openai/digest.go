package openai

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
)

// A digest stands for a list of texts. Nobody can find a second list with the same one.
type digest string

func digestOf(texts ...string) digest {
	hash := sha256.New()
	for _, text := range texts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(text))))
		_, _ = io.WriteString(hash, text) // a hash cannot fail
	}
	return digest(hex.EncodeToString(hash.Sum(nil)[:16]))
}

// sumOf lets digestOf take bytes without a copy of them.
func sumOf(data []byte) string {
	sum := sha256.Sum256(data)
	return string(sum[:])
}
