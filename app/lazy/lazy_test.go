package lazy

import "testing"

func TestAPatternIsCompiledOnceAndOnlyWhenUsed(t *testing.T) {
	Regexp(`(`) // compiling this would panic
	word := Regexp(`^\pL+$`)
	first := word()
	if !first.MatchString("Grüße") || first.MatchString("42") {
		t.Error("the pattern does not match as written")
	}
	if word() != first {
		t.Error("the pattern was compiled again")
	}
}
