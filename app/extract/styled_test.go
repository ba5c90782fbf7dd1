package extract

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chatkeep/chatkeep/app/extract/extracttest"
)

func TestRaisedAndStruckOutTextKeepsItsMeaning(t *testing.T) {
	// The exponent and the struck-out text each come in two runs.
	pieces := []struct{ style, text string }{
		{"", "10"}, {"raised", "-1"}, {"raised", "2"}, {"", " on the 1"}, {"raised", "st"}, {"", " for "},
		{"struck", "5"}, {"struck", "00"}, {"", "400"},
	}
	runs := func(pattern, raised, struck, plain string) (text string) {
		for _, p := range pieces {
			text += fmt.Sprintf(pattern, map[string]string{"raised": raised, "struck": struck, "": plain}[p.style], p.text)
		}
		return text
	}
	const odtStyles = `<style name="R"><text-properties text-position="33% 58%"/></style>
		<style name="S"><text-properties text-line-through-style="solid"/></style>
		<style name="P"><text-properties text-position="0% 100%" text-line-through-style="none"/></style>`
	for name, content := range map[string][]byte{
		"a.docx": docx(paragraph("", runs(`<w:r><w:rPr>%s</w:rPr><w:t>%s</w:t></w:r>`,
			`<w:vertAlign w:val="superscript"/>`, `<w:strike/>`, `<w:strike w:val="0"/>`))),
		"a.odt": odt("", odtStyles+"<p>"+runs(`<span style-name="%s">%s</span>`, "R", "S", "P")+"</p>"),
		"a.pptx": pptx(1, "<p:sp><a:p>"+runs(`<a:r><a:rPr %s/><a:t>%s</a:t></a:r>`,
			`baseline="30000"`, `strike="sngStrike"`, `strike="noStrike" baseline="0"`)+"</a:p></p:sp>"),
		"a.rtf":  []byte(`{\rtf1` + runs(`{\%s %s}`, "super", "strike", "strike0") + "}"),
		"a.htm":  []byte(runs(`<span style="%s">%s</span>`, "vertical-align: super", "text-decoration: line-through", "")),
		"a.html": []byte(runs(`<%s>%s</%[1]s>`, "sup", "del", "span")),
	} {
		t.Run(name, func(t *testing.T) {
			rest := map[string]string{"a.docx": "\n\nFooter", "a.pptx": "\n\nSpeaker notes: Smile"}[name]
			wantText(t, mustRead(t, name, content), "10^-12 on the 1st for ~~500~~400"+rest)
		})
	}
}

func TestAnExponentInAPDFStaysApartFromItsNumber(t *testing.T) {
	for exponent, want := range map[string]string{"6": "10^6 units", "12": "10^12 units", "-3": "10^-3 units"} {
		page := "BT /F1 10 Tf 50 700 Td (10) Tj /F1 6.5 Tf 3.5 Ts (" + exponent + ") Tj /F1 10 Tf 0 Ts ( units) Tj ET"
		wantText(t, mustRead(t, "a.pdf", extracttest.PDF(page)), want)
	}
	const cents = "BT /F1 10 Tf 50 700 Td (10) Tj /F1 6.5 Tf (99) Tj ET"
	wantText(t, mustRead(t, "a.pdf", extracttest.PDF(cents)), "1099")
}

func TestFontsOfSymbolsAreReadAsTheyAreDrawn(t *testing.T) {
	sym := func(font, code string) string {
		return `<w:r><w:sym w:font="` + font + `" w:char="` + code + `"/></w:r>`
	}
	word := sym("Wingdings", "F0A8") + sym("Wingdings 2", "F052") + run(" 5 ") +
		`<w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>` + run("g ") +
		sym("Symbol", "F0B3") + sym("Symbol", "F0E5") + sym("Symbol", "F0F2")
	wantText(t, mustRead(t, "a.docx", docx(paragraph("", word))), "☐☑ 5 μg ≥∑∫\n\nFooter")

	const rich = `{\rtf1\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}5 {\f1 m}g {\f1\'b3}18 ` +
		`{\field{\*\fldinst SYMBOL 177 \\f "Symbol" \\s 12}{\fldrslt\f1}}2}`
	wantText(t, mustRead(t, "a.rtf", []byte(rich)), "5 μg ≥18 ±2")

	slide := "<p:sp><a:p><a:r><a:rPr><a:sym typeface=\"Symbol\"/></a:rPr><a:t>5 \uF06Dg</a:t></a:r></a:p></p:sp>"
	wantText(t, mustRead(t, "a.pptx", pptx(1, slide)), "5 μg\n\nSpeaker notes: Smile")

	file := extracttest.File{Pages: []string{draw(50, 700, "5 mg")}, Font: "ABCDEF+SymbolMT", ToUnicode: []string{
		"<35> <0035>", "<6D> <F06D>", "<67> <0067>",
	}}
	wantText(t, mustRead(t, "a.pdf", file.Bytes()), "5 μg")
}

func TestAStyleCanBeInheritedAndSwitchedOff(t *testing.T) {
	const valid = `<w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>400</w:t></w:r>`
	word := paragraph(`<w:pStyle w:val="Old"/>`, run("500")+valid) +
		paragraph("", `<w:r><w:rPr><w:rStyle w:val="Old"/></w:rPr><w:t>300</w:t></w:r>`)
	wantText(t, mustRead(t, "a.docx", docx(word)), "~~500~~400\n\n~~300~~\n\nFooter")

	const open = `<style name="S"><text-properties text-line-through-style="solid"/></style>
		<style name="P"><text-properties text-line-through-style="none"/></style>
		<p style-name="S">500<span style-name="P">400</span></p>`
	wantText(t, mustRead(t, "a.odt", odt("", open)), "~~500~~400")
}

func TestEquationsAreWrittenAsTheyWouldBeTyped(t *testing.T) {
	in := func(name string, parts ...string) string {
		return "<" + name + ">" + strings.Join(parts, "") + "</" + name + ">"
	}
	has := func(name, text string) string { return in(name, in("r", in("t", text))) }
	matrix := in("m", in("mr", has("e", "1"), has("e", "2")), in("mr", has("e", "3"), has("e", "4")))
	for want, equation := range map[string]string{
		"a/(b+c)":      in("f", has("num", "a"), has("den", "b+c")),
		"3 1/2":        in("r", in("t", "3")) + in("f", has("num", "1"), has("den", "2")),
		"5 over 2":     in("f", `<fPr><type val="noBar"/></fPr>`, has("num", "5"), has("den", "2")),
		"√2":           in("rad", "<deg/>", has("e", "2")),
		"root(3, 8)":   in("rad", has("deg", "3"), has("e", "8")),
		"x^(10)":       in("sSup", has("e", "x"), has("sup", "10")),
		"∑_(i=1)^n i":  in("nary", `<naryPr><chr val="∑"/></naryPr>`, has("sub", "i=1"), has("sup", "n"), has("e", "i")),
		"|-4|":         in("d", `<dPr><begChr val="|"/><endChr val="|"/></dPr>`, has("e", "-4")),
		"(1, 2; 3, 4)": in("d", in("e", matrix)),
	} {
		equation = in("oMath", equation)
		wantText(t, mustRead(t, "a.docx", docx(paragraph("", equation))), want+"\n\nFooter")
		wantText(t, mustRead(t, "a.pptx", pptx(1, in("sp", in("p", equation)))), want+"\n\nSpeaker notes: Smile")
	}
}
