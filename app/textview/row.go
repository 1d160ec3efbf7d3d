package textview

import (
	"net/url"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/theme"
	"drover/convoy/task"
)

// Size is the size of a piece of text, relative to the theme.
type Size uint8

// The sizes. Monospace text of the Body size is drawn at the theme's code size.
const (
	Body Size = iota
	Small
	Large
	Title
)

// Style is how a span looks. The zero value is plain body text.
type Style struct {
	// Color is empty for the theme's text colour.
	Color                      fyne.ThemeColorName
	Size                       Size
	Bold, Italic, Mono, Strike bool
	// Link opens on a click. Make one with [WebLink].
	Link *Link
}

// Span is a piece of text in one style.
type Span struct {
	Text string
	Style
}

// Link is an http or https address.
type Link struct{ address *url.URL }

// WebLink returns a link to address, or nil unless it is http or https.
func WebLink(address string) *Link {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil
	}
	return &Link{address: u}
}

func (l *Link) String() string { return l.address.String() }

// Icon is one of the theme's icons, in one of its colours.
type Icon struct {
	Name  theme.Icon
	Color fyne.ThemeColorName
}

// Card is a rounded box around neighbouring rows that share the same *Card.
type Card struct {
	Fill, Border fyne.ThemeColorName
	Indent       float32
	// Flush makes the rows fill the card: their Above and Below lie inside it, and their Background reaches its edges.
	Flush bool
}

// padding is the space between the card's edge and its first or last row.
func (c *Card) padding() float32 {
	if c.Flush {
		return 0
	}
	return cardPadY
}

// Button is a word on a row that can be clicked. The view's owner gives it a key.
type Button struct {
	Text string
	// Icon, which is optional, comes first. Its colour is also the text's.
	Icon Icon
	Do   func()
}

// Row is one line of text, which may wrap. Only Spans can be selected, found
// and copied; the rest is decoration. Rows are plain data, so they can be built
// on any goroutine.
type Row struct {
	Spans []Span
	// Wrap breaks the text at the view's edge. Other rows scroll sideways.
	Wrap bool
	// Hangs indents the later lines of wrapped code past the start of its first.
	Hangs bool
	// Continues marks the later parts of a line that [Row.Chunks] has split.
	Continues bool
	// Rule draws a line from the end of the text to the trailer.
	Rule bool
	// Indent is the space before the text. Above and Below are the space around
	// the row, which for a card's first and last rows lies outside the card.
	Indent, Above, Below float32
	// Columns makes the row a table row: a tab starts the next cell, and each
	// column asks for this many characters of width.
	Columns []int
	// Rails are the indents at which a quotation's bars stand.
	Rails []float32

	Background fyne.ThemeColorName
	Card       *Card
	// Parted draws a line above a row of a flush card, unless it is the first.
	Parted bool
	// Gutter stands before the text, and stays put when the text scrolls
	// sideways. It is made for monospace text of one length on every row.
	Gutter []Span
	// Marker, such as a bullet, and Icon hang to the left of the text, in its indent.
	Marker string
	Icon   Icon
	// Trailer and TrailerIcon stand at the right edge.
	Trailer     []Span
	TrailerIcon Icon

	// Buttons stand at the right edge, in place of a trailer.
	Buttons []Button
	// Pad is space above and below the text that Background fills too.
	Pad float32
	// Marks are parts of the text that get MarkColor behind them.
	Marks     []task.Range
	MarkColor fyne.ThemeColorName
	// Beside divides the row: it is the right half, and this the left. Both must
	// wrap. A selection keeps to one half.
	Beside *Row
	// Aside is a remark among the rows, which is left out when they are copied.
	Aside bool
	// Object stands in place of the text, at its least height.
	Object fyne.CanvasObject

	// OnTap is called for a click on the row, or for Enter when Tab has reached it.
	OnTap func()
}

// Text returns the row's text as it was given.
func (r *Row) Text() string {
	if len(r.Spans) == 1 {
		return r.Spans[0].Text
	}
	var text strings.Builder
	for _, span := range r.Spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

func (r *Row) length() (n int) {
	for _, span := range r.Spans {
		n += len(span.Text)
	}
	return n
}

// chunkBytes bounds the cost of wrapping one row.
const chunkBytes = 2000

// Chunks splits a long wrapping row into rows that are each cheap to lay out,
// and that copy as one line. The view cuts a long row that was not split.
func (r Row) Chunks() []Row {
	if !r.Wrap || r.length() <= chunkBytes {
		return []Row{r}
	}
	spans := r.Spans
	below := r.Below
	r.Spans = nil
	r.Below = 0
	var rows []Row
	room := chunkBytes
	for _, span := range spans {
		for len(span.Text) > room {
			head := task.Clip(span.Text, room)
			if space := strings.LastIndexByte(head, ' '); space >= len(head)/2 {
				head = head[:space+1]
			}
			if head == "" && room == chunkBytes { // Nothing but stray continuation bytes.
				head = span.Text[:room]
			}
			r.Spans = append(r.Spans, Span{head, span.Style})
			rows = append(rows, r)
			span.Text = span.Text[len(head):]
			room = chunkBytes
			r = r.following()
			r.Continues = true
		}
		r.Spans = append(r.Spans, span)
		room -= len(span.Text)
	}
	r.Below = below
	return append(rows, r)
}

// following returns an empty row like r, less what belongs to a first row alone.
func (r Row) following() Row {
	r.Spans = nil
	r.Above = 0
	r.Parted = false
	r.Marker = ""
	r.Icon = Icon{}
	r.Trailer = nil
	r.TrailerIcon = Icon{}
	if r.Gutter != nil {
		blank := make([]Span, len(r.Gutter))
		for i, span := range r.Gutter {
			blank[i] = Span{strings.Repeat(" ", len([]rune(span.Text))), span.Style}
		}
		r.Gutter = blank
	}
	return r
}

// Lines returns a program's or a person's text as rows like r, one a line.
func (r Row) Lines(text string, style Style) []Row {
	var rows []Row
	below := r.Below
	r.Below = 0
	for line := range strings.SplitSeq(strings.TrimSuffix(Plain(text), "\n"), "\n") {
		r.Spans = []Span{{line, style}}
		rows = append(rows, r.Chunks()...)
		r = r.following()
	}
	rows[len(rows)-1].Below = below
	return rows
}

// WithCode returns one of Drover's own sentences, in which backticks mark a
// command or two. Any other number of them is left as it is.
func WithCode(text string, style Style) (spans []Span) {
	parts := strings.Split(text, "`")
	if len(parts) != 3 && len(parts) != 5 {
		parts = []string{text}
	}
	for i, part := range parts {
		style.Mono = i%2 == 1
		spans = append(spans, Span{part, style})
	}
	return spans
}

// Plain returns text without colour codes, and with LF line ends. The view
// itself hides nothing: it spells out an escape, as a reviewer of a diff needs.
func Plain(text string) string {
	return task.Unstyled(strings.ReplaceAll(text, "\r\n", "\n"))
}
