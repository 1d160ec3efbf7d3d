package digestpage

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// header stays in sight above the list, so that the button is always at hand.
type header struct {
	*fyne.Container
	title, totals *kit.Label
	pull, merge   *kit.Button
	bar, legend   *fyne.Container
	shares        []share

	// The banner says what is under way, or else what can be undone.
	banner     *fyne.Container
	bannerMark *kit.Icon
	bannerText *kit.Paragraph
	stop, undo *kit.Button
}

// share is a part of the bar, and its words in the legend.
type share struct {
	mark  kit.Mark
	fill  fyne.ThemeColorName
	count int
	label string
}

func (p *Page) buildHeader() {
	h := &p.header
	h.title = kit.NewLabel("Digest", kit.Title)
	h.totals = kit.NewLabel("", kit.Secondary)
	h.pull = kit.NewButton("Open as pull requests", kit.Plain, p.confirmPullRequests)
	h.merge = kit.NewButton("Merge", kit.Primary, p.mergeAll)
	h.bar = container.New(barLayout{h})
	h.legend = kit.Flow(4)
	h.bannerMark = kit.NewIcon("", theme.Dim)
	h.bannerText = kit.NewParagraph("", kit.Body)
	h.bannerText.MaxLines = 3
	h.stop = kit.NewButton("Stop", kit.Link, p.stopLanding)
	h.undo = kit.NewButton("Undo", kit.Plain, p.Undo)
	content := kit.Row(8, h.bannerMark, h.bannerText, h.stop, h.undo)
	h.banner = kit.Stack(kit.NewBox(theme.Panel, theme.Line, theme.CardRadius), kit.Pad(content, 6, 8, 6, 12))
	top := kit.Row(8, kit.Grow(kit.Column(3, h.title, h.totals)), h.pull, h.merge)
	h.Container = kit.Column(10, top, h.bar, h.legend, h.banner)
}

// sharesOf colours green only the tasks that passed checks in the rehearsal.
func sharesOf(d *api.Digest) (shares []share) {
	unchecked := 0
	proven := *d
	for _, project := range d.Projects {
		for i := range project.Tasks {
			t := &project.Tasks[i]
			if t.Rehearsed && slices.ContainsFunc(t.Flags, func(f api.DigestFlag) bool { return f.Kind == api.FlagUnchecked }) {
				unchecked++
			}
		}
	}
	proven.Counts.Rehearsed -= unchecked
	proven.Counts.ToMerge -= unchecked
	proven.Counts.Working -= d.Counts.Rehearsing
	for _, tally := range proven.Tallies() {
		s := share{mark: kit.MarkIdle, fill: theme.Line, count: tally.Count, label: tally.Label}
		switch tally.Part {
		case api.PartRehearsed:
			s.mark = kit.MarkOK
		case api.PartNotRehearsed:
			s.mark = kit.StateMark(task.Ready)
		case api.PartNeeds:
			s.mark = kit.MarkCaution
		case api.PartWorking:
			s.mark.Icon = theme.IconWorking
		case api.PartLeftOut:
			s.mark.Icon = theme.IconMinus
		}
		if s.mark.Color != theme.Dim {
			s.fill = s.mark.Color
		}
		shares = append(shares, s)
	}
	// These two follow the green share, which they are nearest to.
	at := slices.IndexFunc(shares, func(s share) bool { return s.mark == kit.MarkOK }) + 1
	if n := d.Counts.Rehearsing; n > 0 {
		shares = slices.Insert(shares, at, share{mark: kit.MarkWorking, fill: theme.Selection, count: n, label: fmt.Sprint(n, " being rehearsed")})
	}
	if unchecked > 0 {
		mark := kit.Mark{Icon: theme.IconFlag, Color: theme.Accent}
		shares = slices.Insert(shares, at, share{mark: mark, fill: theme.Accent, count: unchecked, label: fmt.Sprint(unchecked, " taken in unchecked")})
	}
	return shares
}

func (h *header) showShares(shares []share) {
	if slices.Equal(shares, h.shares) {
		return
	}
	h.shares = shares
	h.bar.Objects = nil
	h.legend.Objects = nil
	for _, s := range shares {
		h.bar.Objects = append(h.bar.Objects, kit.NewBox(s.fill, theme.Clear, barHeight/2))
		status := kit.NewStatus(s.mark, s.label)
		status.Word.Style = kit.Secondary.In(s.mark.Color)
		status.Word.MaxWidth = 420
		h.legend.Objects = append(h.legend.Objects, kit.Pad(status, 0, 14, 0, 0))
	}
}

const barHeight = 8

// barLayout makes each part of the bar as wide as its share, and never too thin to see.
type barLayout struct{ header *header }

func (barLayout) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, barHeight) }

func (l barLayout) Layout(parts []fyne.CanvasObject, size fyne.Size) {
	const gap = 2
	total := 0
	for _, s := range l.header.shares {
		total += s.count
	}
	room := size.Width + gap - float32(len(parts))*(barHeight+gap)
	var x float32
	for i, part := range parts {
		width := barHeight + room*float32(l.header.shares[i].count)/float32(total)
		kit.Place(part, x, 0, width, barHeight)
		x += width + gap
	}
}

func (p *Page) renderHeader() {
	h := &p.header
	d := &p.digest
	empty := len(p.sections) == 0
	h.title.Text = "Digest"
	h.totals.Text = "All open tasks on one page"
	if !empty {
		h.title.Text = d.Heading(p.session.Now())
		h.totals.Text = d.Totals()
	}
	h.showShares(sharesOf(d))
	h.bar.Hidden = empty
	h.legend.Hidden = empty
	h.merge.Hidden = empty
	h.pull.Hidden = empty
	h.merge.Text = mergeLabel(d.Counts)
	h.merge.SetDisabled(p.mergeObstacle())
	h.pull.SetDisabled(p.mergeObstacle())
	mark, text := p.bannerMessage()
	h.bannerMark.Name = mark.Icon
	h.bannerMark.Color = mark.Color
	h.bannerText.Text = text
	h.banner.Hidden = text == ""
	h.stop.Hidden = p.landing == nil || p.landing.stop == nil
	h.undo.Hidden = !p.canUndo()
	h.Refresh()
}

// mergeLabel says when the button would leave behind tasks that are only waiting for the rehearsal.
func mergeLabel(c api.DigestCounts) string {
	switch {
	case c.ToMerge == 0:
		return "Merge"
	case c.Rehearsing > 0:
		return fmt.Sprintf("Merge %d of %d tasks", c.ToMerge, c.ToMerge+c.Rehearsing)
	}
	return "Merge " + task.Count(c.ToMerge, "task")
}

func (p *Page) bannerMessage() (kit.Mark, string) {
	d := &p.digest
	var last string
	if d.LastMerge != nil {
		last = "Merged " + task.Count(len(d.LastMerge.Tasks), "task") + " " + task.Moment(d.LastMerge.At, p.session.Now()) + "."
	}
	switch {
	case p.landing != nil:
		return kit.MarkWorking, p.landing.progress()
	case p.feed.Problem != nil && p.feed.Known && p.session.Connected():
		return kit.MarkProblem, "This page may be out of date: " + p.feed.Problem.Error()
	}
	return kit.StateMark(task.Merged), last
}
