package browser

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/convoy/task"
)

const (
	usualWidth, usualHeight = 1280, 800
	// Bounds on a picture, in pixels.
	narrowest, widest, tallest = 320, 2560, 4000
	// How much of a page's text comes back after a step, and when it is read.
	glance, reading = 3000, 30000
	stepPatience    = 30 * time.Second
)

//go:embed page.js
var helpers string

// Page is what the browser shows after a step.
type Page struct {
	task.PageSeen
	Text     string    `json:"text,omitempty"`
	Controls []Control `json:"controls,omitempty"`
	// Image is the PNG of a screenshot.
	Image []byte `json:"-"`
}

// Control is something on a page to click or to type in.
type Control struct {
	Selector string `json:"selector"`
	Kind     string `json:"kind"`
	Label    string `json:"label,omitempty"`
}

// answer is what one of the helpers returns.
type answer struct {
	Problem  string    `json:"problem"`
	X        float64   `json:"x"`
	Y        float64   `json:"y"`
	Done     bool      `json:"done"`
	Title    string    `json:"title"`
	Text     string    `json:"text"`
	Controls []Control `json:"controls"`
}

// ask calls a helper. Its arguments pass as JSON, so none is ever read as code.
func ask(ctx context.Context, helper, selector, more string) (answer, error) {
	arguments, _ := json.Marshal([]string{selector, more})
	a, err := chromedp.Run(ctx, chromedp.Evaluate[answer](fmt.Sprintf("%s.%s(...%s)", strings.TrimSpace(helpers), helper, arguments), chromedp.EvalAwaitPromise))
	if err == nil && a.Problem != "" {
		err = task.Refuse(CodeNoElement, "%q %s; browser_read lists the page's controls.", task.OneLine(selector, 200), task.OneLine(a.Problem, 200))
	}
	return a, err
}

// step acts, waits for the page to settle, and looks at the part of it that a
// selector chooses, or else at all. The page is as complete as can be, even with an error.
func (b *Browser) step(ctx context.Context, selector string, limit int, act func(context.Context) error) (p Page, err error) {
	tab, cancel := context.WithTimeout(b.tab, stepPatience)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if err = act(tab); err == nil {
		b.watch.settle(tab)
		err = b.look(tab, selector, limit, &p)
	}
	b.watch.report(&p.PageSeen)
	if failed, ok := errors.AsType[*chromedp.LoadError](err); ok {
		return p, task.Refuse(CodeUnreachable, "The page did not load (%s); look at its server.", failed.ErrorText)
	}
	switch {
	case err == nil:
		return p, nil
	case errors.Is(tab.Err(), context.DeadlineExceeded):
		return p, task.Refuse(CodeFailed, "The page did not respond within %s; open it again.", stepPatience)
	}
	return p, orRefusal(err, CodeFailed, "The browser failed (%s); open the page again.", task.OneLine(err.Error(), 300))
}

func (b *Browser) look(ctx context.Context, selector string, limit int, p *Page) error {
	history, err := chromedp.Run(ctx, chromedp.NavigationEntries())
	if err != nil {
		return err
	}
	// From the browser itself, which a page's scripts cannot misinform.
	address := history.Entries[history.CurrentIndex].URL
	p.URL = task.OneLine(address, 1000)
	if address != "about:blank" {
		if _, err := b.allowed().Admit(address); err != nil {
			return err
		}
	}
	a, err := ask(ctx, "look", selector, strconv.Itoa(limit))
	p.Title = task.OneLine(a.Title, 200)
	p.Text = a.Text
	p.Controls = a.Controls
	for i := range p.Controls {
		p.Controls[i].Label = task.OneLine(p.Controls[i].Label, 80)
	}
	return err
}

// Open goes to an address that the policy has admitted.
func (b *Browser) Open(ctx context.Context, page *url.URL) (Page, error) {
	return b.step(ctx, "", glance, func(ctx context.Context) error { return chromedp.Do(ctx, chromedp.Navigate(page.String())) })
}

// Read returns the text of the first visible element that a selector matches, or of the whole page.
func (b *Browser) Read(ctx context.Context, selector string) (Page, error) {
	return b.step(ctx, selector, reading, func(context.Context) error { return nil })
}

// Click clicks the first visible element that a selector matches.
func (b *Browser) Click(ctx context.Context, selector string) (Page, error) {
	return b.step(ctx, "", glance, func(ctx context.Context) error {
		at, err := ask(ctx, "aim", selector, "")
		if err != nil {
			return err
		}
		return chromedp.Do(ctx, chromedp.MouseClickXY(at.X, at.Y))
	})
}

// Type replaces a field's text or chooses an option, and with submit presses Enter.
// It never fills a file field, which would hand one of the user's files to the page.
func (b *Browser) Type(ctx context.Context, selector, text string, submit bool) (Page, error) {
	return b.step(ctx, "", glance, func(ctx context.Context) error {
		field, err := ask(ctx, "enter", selector, text)
		switch {
		case err != nil || field.Done:
		case text == "":
			err = chromedp.Do(ctx, chromedp.KeyEvent(kb.Backspace))
		default:
			_, err = chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: text})
		}
		if err == nil && submit {
			err = chromedp.Do(ctx, chromedp.KeyEvent(kb.Enter))
		}
		return err
	})
}

// Screenshot takes a picture of the window, or of the whole page. A width of 0 is the usual one.
func (b *Browser) Screenshot(ctx context.Context, width int, whole bool) (Page, error) {
	width = cmp.Or(width, usualWidth)
	if width < narrowest || width > widest {
		return Page{}, task.Refuse(task.CodeInvalid, "The width is from %d to %d pixels.", narrowest, widest)
	}
	var image []byte
	p, err := b.step(ctx, "", 0, func(ctx context.Context) error {
		err := chromedp.Do(ctx, chromedp.EmulateViewport(int64(width), usualHeight))
		if err == nil && whole {
			var height float64
			if height, err = chromedp.Run(ctx, chromedp.Evaluate[float64]("document.documentElement.scrollHeight")); err == nil {
				err = chromedp.Do(ctx, chromedp.EmulateViewport(int64(width), int64(min(max(height, usualHeight), tallest))))
			}
		}
		b.watch.settle(ctx)
		if err == nil {
			image, err = chromedp.Run(ctx, chromedp.CaptureScreenshot())
		}
		return errors.Join(err, chromedp.Do(ctx, chromedp.EmulateViewport(usualWidth, usualHeight)))
	})
	p.Controls = nil
	if err == nil {
		p.Image = image
		p.Picture = true
	}
	return p, err
}
