package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"drover/convoy/task"
)

const (
	// keptLines bounds the errors and the blocked addresses of one step.
	keptLines = 20
	// A page has settled when nothing has moved for quietSpell. One that polls or streams is given restless.
	quietSpell = 250 * time.Millisecond
	restless   = 3 * time.Second
)

// watch follows what happens in the tab.
type watch struct {
	browser *Browser

	mu      sync.Mutex
	top     cdp.FrameID
	loading bool
	moved   time.Time
	open    map[network.RequestID]bool
	status  int

	errors, blocked []string
}

func newWatch(b *Browser) *watch { return &watch{browser: b, open: map[network.RequestID]bool{}} }

func (w *watch) see(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameStartedLoading:
		// No inner frame can load before the top one has.
		w.top = cmp.Or(w.top, event.FrameID)
		w.loading = w.loading || event.FrameID == w.top
	case *page.EventFrameStoppedLoading:
		w.loading = w.loading && event.FrameID != w.top
	case *page.EventJavascriptDialogOpening:
		go func() {
			_, _ = chromedp.Call(w.browser.tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true, PromptText: event.DefaultPrompt})
		}()
	case *network.EventRequestWillBeSent:
		w.open[event.RequestID] = true
		w.request(event.Request.URL)
	case *network.EventWebSocketCreated:
		w.request(event.URL)
	case *network.EventResponseReceived:
		if event.Type == network.ResourceTypeDocument && event.FrameID == w.top {
			w.status = int(event.Response.Status)
		}
	case *network.EventLoadingFinished:
		delete(w.open, event.RequestID)
	case *network.EventLoadingFailed:
		delete(w.open, event.RequestID)
	default:
		keep(&w.errors, errorIn(event))
		return
	}
	w.moved = time.Now()
}

// request notes an address that the gate will refuse.
func (w *watch) request(address string) {
	if page, err := url.Parse(address); err == nil && page.Host != "" && w.browser.allowed().admit(endpoint(page)) != nil {
		keep(&w.blocked, address)
	}
}

func keep(lines *[]string, line string) {
	line = task.OneLine(line, 500)
	if line != "" && len(*lines) < keptLines && !slices.Contains(*lines, line) {
		*lines = append(*lines, line)
	}
}

// errorIn returns what the console shows as an error for an event, or "".
func errorIn(event any) string {
	switch event := event.(type) {
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" || event.Type == "assert" {
			return describe(event.Args...)
		}
	case *runtime.EventExceptionThrown:
		return event.ExceptionDetails.Text + " " + describe(event.ExceptionDetails.Exception)
	case *log.EventEntryAdded:
		// The browser asks for the icon by itself.
		if entry := event.Entry; entry.Level == "error" && !strings.HasSuffix(entry.URL, "/favicon.ico") {
			return fmt.Sprint(entry.Text, " ", entry.URL)
		}
	}
	return ""
}

func describe(values ...*runtime.RemoteObject) string {
	var words []string
	for _, value := range values {
		if value != nil {
			var text string
			_ = json.Unmarshal(value.Value, &text) // Any other value is shown as it is.
			words = append(words, cmp.Or(text, value.Description, string(value.Value)))
		}
	}
	return strings.Join(words, " ")
}

// settle waits for what a step has set off: a page to load, and requests to end.
func (w *watch) settle(ctx context.Context) {
	ticker := time.NewTicker(quietSpell / 5)
	defer ticker.Stop()
	for since := time.Now(); ctx.Err() == nil; <-ticker.C {
		w.mu.Lock()
		if w.loading {
			since = time.Now()
		}
		quiet := len(w.open) == 0 && min(time.Since(w.moved), time.Since(since)) > quietSpell
		quiet = quiet || time.Since(since) > restless
		if quiet {
			// A request that never ends must not hold up the next step too.
			clear(w.open)
		}
		w.mu.Unlock()
		if quiet {
			return
		}
	}
}

// report adds what was noted since the last report.
func (w *watch) report(seen *task.PageSeen) {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen.Status = w.status
	seen.Errors = w.errors
	seen.Blocked = w.blocked
	w.errors = nil
	w.blocked = nil
}
