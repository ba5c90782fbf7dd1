package markup

import (
	"slices"

	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// syntax is a set of goldmark's parsers, in its own order of priority.
type syntax struct {
	blocks, inlines, paragraphs, trees []util.PrioritizedValue
}

var (
	linkify = extension.NewLinkifyParser()

	basicSyntax = syntax{
		blocks:     parser.DefaultBlockParsers(),
		inlines:    parser.DefaultInlineParsers(),
		paragraphs: parser.DefaultParagraphTransformers(),
	}
	gitHubSyntax = syntax{
		inlines: []util.PrioritizedValue{
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
			util.Prioritized(linkify, 999),
		},
		paragraphs: []util.PrioritizedValue{util.Prioritized(extension.NewTableParagraphTransformer(), 200)},
		trees:      []util.PrioritizedValue{util.Prioritized(extension.NewTableASTTransformer(), 0)},
	}

	// replies reads a text as the web app does. markuptest/cases.txt holds the two to that.
	replies = meteredParser(syntax{
		blocks: append(
			basicSyntax.except(parser.NewHTMLBlockParser(), nil).blocks,
			util.Prioritized(blockFormula{}, 0),
		),
		inlines: []util.PrioritizedValue{
			util.Prioritized(inlineFormula{}, 0),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(breakTag{}, 400),
			util.Prioritized(unspacedEmphasis{parser.NewEmphasisParser()}, 500),
			util.Prioritized(unspacedEmphasis{twoTildes{extension.NewStrikethroughParser()}}, 500),
			util.Prioritized(webAddresses{}, 900),
			util.Prioritized(mailAddresses, 999),
		},
		paragraphs: []util.PrioritizedValue{util.Prioritized(linkDefinitions{}, 100), util.Prioritized(tables{}, 200)},
	})

	// The other dialects are those of the programs that may open a Markdown file.
	commonMark = meteredParser(basicSyntax)
	gitHub     = meteredParser(basicSyntax, gitHubSyntax)
	// withoutHTML reads a text as it will be read once its tags are escaped.
	withoutHTML = meteredParser(
		basicSyntax.except(parser.NewHTMLBlockParser(), parser.NewRawHTMLParser()),
		gitHubSyntax,
	)
)

func (s syntax) except(block parser.BlockParser, inline parser.InlineParser) syntax {
	isUnwanted := func(p util.PrioritizedValue) bool { return p.Value == block || p.Value == inline }
	s.blocks = slices.DeleteFunc(slices.Clone(s.blocks), isUnwanted)
	s.inlines = slices.DeleteFunc(slices.Clone(s.inlines), isUnwanted)
	return s
}

// meteredParser returns a parser that must be given a meter as its context.
func meteredParser(syntaxes ...syntax) parser.Parser {
	p := parser.NewParser(parser.WithParagraphTransformers(util.Prioritized(paragraphMeter{}, 0)))
	for _, s := range syntaxes {
		for _, block := range s.blocks {
			block.Value = meteredBlock{block.Value.(parser.BlockParser)}
			p.AddOptions(parser.WithBlockParsers(block))
		}
		for _, inline := range s.inlines {
			inline.Value = meteredInline{inline.Value.(parser.InlineParser)}
			p.AddOptions(parser.WithInlineParsers(inline))
		}
		p.AddOptions(parser.WithParagraphTransformers(s.paragraphs...), parser.WithASTTransformers(s.trees...))
	}
	return p
}
