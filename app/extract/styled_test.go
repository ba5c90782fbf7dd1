package extract

import (
	"fmt"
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

	const rich = `{\rtf1\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}5 {\f1 m}g {\f1\'b3}18}`
	wantText(t, mustRead(t, "a.rtf", []byte(rich)), "5 μg ≥18")

	slide := "<p:sp><a:p><a:r><a:rPr><a:sym typeface=\"Symbol\"/></a:rPr><a:t>5 \uF06Dg</a:t></a:r></a:p></p:sp>"
	wantText(t, mustRead(t, "a.pptx", pptx(1, slide)), "5 μg\n\nSpeaker notes: Smile")

	file := extracttest.File{Pages: []string{draw(50, 700, "5 mg")}, Font: "ABCDEF+SymbolMT", ToUnicode: []string{
		"<35> <0035>", "<6D> <F06D>", "<67> <0067>",
	}}
	wantText(t, mustRead(t, "a.pdf", file.Bytes()), "5 μg")
}

func TestASlidesEquationKeepsItsFraction(t *testing.T) {
	const fraction = `<p:sp><a:p><m:f><m:num><m:r><m:t>a</m:t></m:r></m:num>
		<m:den><m:r><m:t>b+c</m:t></m:r></m:den></m:f></a:p></p:sp>`
	wantText(t, mustRead(t, "a.pptx", pptx(1, fraction)), "a/(b+c)\n\nSpeaker notes: Smile")
}
