package tools

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"drover/convoy/bridge"
	"drover/convoy/browser"
	"drover/convoy/claim"
	"drover/convoy/internal/asking"
	"drover/convoy/internal/folders"
	"drover/convoy/task"
)

type openInput struct {
	URL     string `json:"url,omitempty" jsonschema:"a path such as /login on the project's own dev server, which Drover starts if need be; or the full address of a server that you started on localhost"`
	Project string `json:"project,omitempty" jsonschema:"whose dev server, if the task has several projects"`
}

type clickInput struct {
	Selector string `json:"selector" jsonschema:"a CSS selector, as in the page's controls"`
}

type typeInput struct {
	Selector string `json:"selector" jsonschema:"a CSS selector of a field or a drop-down"`
	Text     string `json:"text" jsonschema:"what replaces the field's text, or the option to choose"`
	Submit   bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
}

type readInput struct {
	Selector string `json:"selector,omitempty" jsonschema:"a CSS selector; leave it out for the whole page"`
}

type screenshotInput struct {
	FullPage bool `json:"full_page,omitempty"`
	Width    int  `json:"width,omitempty" jsonschema:"in pixels; 1280 if left out"`
	Base64   bool `json:"base64,omitempty" jsonschema:"only without MCP: put the PNG in the result"`
}

type pageResult struct {
	browser.Page
	Evidence int    `json:"evidence"`
	Base64   []byte `json:"png,omitempty"`
}

func (p pageResult) PNG() []byte { return p.Image }

// browsing is one attempt's browser, which starts with the first page.
type browsing struct {
	*recorder

	// stepping lets one step run at a time.
	stepping claim.One
	browser  *browser.Browser
	// served names the task if its dev server was started for this attempt, and so ends with it.
	served task.ID
}

func (b *browsing) tools() []bridge.Tool {
	return []bridge.Tool{
		bridge.NewTool("browser_open", "Open a local page in a real browser. Each browser tool returns the page's text, controls and console errors, and is recorded as evidence.", b.open).Finally(b.close),
		bridge.NewTool("browser_click", "Click on the open page.", func(ctx context.Context, caller bridge.Caller, in clickInput) (pageResult, error) {
			return b.onPage(ctx, caller, "Click "+in.Selector, false, func() (browser.Page, error) { return b.browser.Click(ctx, in.Selector) })
		}),
		bridge.NewTool("browser_type", "Fill a field of the open page.", func(ctx context.Context, caller bridge.Caller, in typeInput) (pageResult, error) {
			return b.onPage(ctx, caller, "Type in "+in.Selector, false, func() (browser.Page, error) { return b.browser.Type(ctx, in.Selector, in.Text, in.Submit) })
		}),
		bridge.NewTool("browser_read", "Read more of the open page's text.", func(ctx context.Context, caller bridge.Caller, in readInput) (pageResult, error) {
			return b.onPage(ctx, caller, "Read "+cmp.Or(in.Selector, "the page"), false, func() (browser.Page, error) { return b.browser.Read(ctx, in.Selector) })
		}),
		bridge.NewTool("browser_screenshot", "Take a picture of the open page, which the user sees too.", func(ctx context.Context, caller bridge.Caller, in screenshotInput) (pageResult, error) {
			result, err := b.onPage(ctx, caller, "Screenshot", true, func() (browser.Page, error) { return b.browser.Screenshot(ctx, in.Width, in.FullPage) })
			if in.Base64 {
				result.Base64 = result.Image
			}
			return result, err
		}),
	}
}

func (b *browsing) close() {
	if b.browser != nil {
		b.browser.Close()
	}
	if b.served != "" {
		b.service.Workspace.Commands.Stop(b.served)
	}
}

func (b *browsing) onPage(ctx context.Context, caller bridge.Caller, step string, picture bool, act func() (browser.Page, error)) (pageResult, error) {
	release, err := b.stepping.Take(ctx)
	if err != nil {
		return pageResult{}, err
	}
	defer release()
	if b.browser == nil || !b.browser.Alive() {
		return pageResult{}, task.Refuse(task.CodeWrongState, "No page is open; use browser_open first.")
	}
	return b.record(caller, step, picture, act)
}

// record does a step, and keeps what came of it even if it failed.
func (b *browsing) record(caller bridge.Caller, step string, picture bool, act func() (browser.Page, error)) (pageResult, error) {
	if err := b.reserve(picture); err != nil {
		return pageResult{}, err
	}
	page, failure := act()
	if errors.Is(failure, asking.ErrPermissionPending) {
		return pageResult{}, failure
	}
	page.Step = task.OneLine(step, 200)
	if failure != nil {
		page.Problem = failure.Error()
	}
	record, err := b.put(caller, task.Evidence{Page: &page.PageSeen}, page.Image)
	return pageResult{Page: page, Evidence: record.Number}, cmp.Or(failure, err)
}

func (b *browsing) open(ctx context.Context, caller bridge.Caller, in openInput) (pageResult, error) {
	release, err := b.stepping.Take(ctx)
	if err != nil {
		return pageResult{}, err
	}
	defer release()
	in.URL = cmp.Or(strings.TrimSpace(in.URL), "/")
	return b.record(caller, "Open "+in.URL, false, func() (browser.Page, error) {
		policy, err := b.policy(caller)
		if err != nil {
			return browser.Page{}, err
		}
		// Before a dev server is started for nothing.
		if _, err := browser.Find(b.service.TaskEnv.ProgramEnv(ctx)); err != nil {
			return browser.Page{}, err
		}
		address, err := b.reach(ctx, caller, policy, in)
		if err != nil {
			return browser.Page{}, err
		}
		err = b.start(ctx, policy)
		if err != nil {
			return browser.Page{}, err
		}
		page, err := b.browser.Open(ctx, address)
		if refusal, _ := errors.AsType[*task.Refusal](err); refusal != nil && refusal.Code == browser.CodeFailed {
			// A tab that hangs can load nothing, so the next page gets a new browser.
			b.browser.Close()
			b.browser = nil
		}
		return page, err
	})
}

func (b *browsing) start(ctx context.Context, policy browser.Policy) (err error) {
	if b.browser != nil && b.browser.Alive() {
		b.browser.Allow(policy)
		return nil
	}
	if b.browser != nil {
		b.browser.Close()
	}
	b.browser, err = browser.Start(ctx, b.service.TaskEnv.ProgramEnv(ctx), folders.CommandLedger(b.service.Home), policy)
	return err
}

// reach returns the address to open, once a server answers there.
func (b *browsing) reach(ctx context.Context, caller bridge.Caller, policy browser.Policy, in openInput) (*url.URL, error) {
	if !strings.HasPrefix(in.URL, "/") {
		address, err := policy.Admit(in.URL)
		if err != nil {
			return nil, err
		}
		return address, policy.Reach(ctx, address)
	}
	root, err := b.devServer(ctx, caller, in.Project)
	if err != nil {
		return nil, err
	}
	address, err := policy.Admit(root + in.URL[1:])
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	for ; policy.Reach(ctx, address) != nil; time.Sleep(serverPause) {
		if service := b.service.Workspace.Commands.DescribeService(caller.Task); service.Outcome != task.OutcomeRunning {
			return nil, task.Refuse(browser.CodeUnreachable, "The run command %s", service.Summary())
		}
		if ctx.Err() != nil {
			return nil, task.Refuse(browser.CodeUnreachable, "The run command does not answer at %s yet. It must listen on the port in PORT; try again if it is only slow.", root)
		}
	}
	return address, nil
}

// How long a dev server may take to listen, and how often it is tried.
const (
	serverPatience = 20 * time.Second
	serverPause    = 100 * time.Millisecond
)

// devServer returns the address of the task's run command, and starts that if it is not running.
func (b *browsing) devServer(ctx context.Context, caller bridge.Caller, project string) (string, error) {
	if running := b.service.Workspace.Commands.DescribeService(caller.Task); running != nil && running.Outcome == task.OutcomeRunning && (project == "" || strings.EqualFold(project, running.Workspace)) {
		return running.URL, nil
	}
	t, err := b.service.callersProject(caller, project)
	if err != nil {
		return "", err
	}
	if err := b.permissionToServe(ctx, caller, t); err != nil {
		return "", err
	}
	if b.served != "" {
		b.service.Workspace.Commands.Stop(b.served)
	}
	service, err := b.service.Workspace.StartService(ctx, t.Ref())
	if err == nil {
		b.served = t.ID
	}
	return service.URL, err
}

// permissionToServe asks the user before the run command starts: it runs what the
// agent wrote, which only the full modes let an agent do unasked.
func (b *browsing) permissionToServe(ctx context.Context, caller bridge.Caller, t task.Task) error {
	prepared, err := b.service.Workspace.WorktreeToServe(ctx, t)
	if refusal, _ := errors.AsType[*task.Refusal](err); refusal != nil && refusal.Code == task.CodeInvalid {
		return task.Refuse(browser.CodeUnreachable, "This project has no run command. Start a server yourself, and give its full address.")
	}
	if err != nil || !t.Planning && t.Last().Mode.SkipsPrompts() {
		return err
	}
	decision, err := b.service.Asking.AskDecision(ctx, caller, task.Request{Operation: task.OpRun, Permission: "dev server", Target: prepared.Run})
	if err == nil && !decision.Allow {
		return task.Refuse(browser.CodeDenied, "%s", decision.Explain("The dev server was not allowed to start; go on without it."))
	}
	return err
}
