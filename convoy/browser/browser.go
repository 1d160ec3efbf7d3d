// Package browser drives the user's Chrome, Edge or Chromium for an agent: with
// no window, a throwaway profile, and only the hosts that a policy allows.
package browser

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"drover/agents/proc"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// The codes of the browser's refusals.
const (
	CodeNoBrowser   task.Code = "no_browser"
	CodeBlocked     task.Code = "page_blocked"
	CodeUnreachable task.Code = "page_unreachable"
	CodeNoElement   task.Code = "no_element"
	CodeDenied      task.Code = "server_denied"
	CodeFailed      task.Code = "browser_failed"
)

// orRefusal returns the refusal in err, or else a new one.
func orRefusal(err error, code task.Code, format string, args ...any) error {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok {
		return refusal
	}
	return task.Refuse(code, format, args...)
}

const (
	startPatience = 40 * time.Second
	// socketRoom is the longest temporary folder in which the browser can still name its socket.
	socketRoom = 56
)

// Browser is one tab of a browser of its own. Only one method may run at a time.
type Browser struct {
	tab    context.Context
	end    func()
	policy atomic.Pointer[Policy]
	watch  *watch
}

// Start finds the browser and starts it. The caller must Close it.
func Start(ctx context.Context, env proc.Env, ledger shell.Ledger, policy Policy) (*Browser, error) {
	program, err := Find(env)
	if err != nil {
		return nil, err
	}
	lease, err := ledger.Lease("drover-web")
	if err != nil {
		return nil, err
	}
	b := &Browser{}
	b.Allow(policy)
	life, cancel := context.WithCancel(context.Background())
	g, err := openGate(life, b.allowed)
	if err != nil {
		cancel()
		lease.Return()
		return nil, err
	}
	allocator, await := chromedp.NewExecAllocator(life, options(program, env.Marked(lease.Marker), lease.Folder, g.address)...)
	b.watch = newWatch(b)
	quiet := func(string, ...any) {} // What a page says must stay out of the engine's log.
	b.tab, _ = chromedp.NewContext(allocator, chromedp.WithListener(b.watch.see), chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	b.end = func() {
		// First, while the helpers can still be found as the browser's children.
		proc.Sweep(lease.Marker)
		cancel()
		await()
		lease.Return()
	}

	defer context.AfterFunc(ctx, cancel)()
	defer time.AfterFunc(startPatience, cancel).Stop()
	if err = chromedp.Do(b.tab, chromedp.EmulateViewport(usualWidth, usualHeight)); err == nil {
		proc.Adopt(chromedp.FromContext(b.tab).Browser.Process().Pid, lease.Marker)
		_, err = chromedp.CallBrowser(b.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny})
	}
	if err != nil {
		b.Close()
		return nil, task.Refuse(CodeFailed, "%s did not start (%s); tell the user.", program, task.OneLine(err.Error(), 300))
	}
	return b, nil
}

// options has the browser driven through a pipe, so that it has no port by
// which another program could drive it.
func options(program string, env proc.Env, folder, gate string) []chromedp.ExecAllocatorOption {
	env = env.Without("DBUS_*", "DISPLAY", "WAYLAND_DISPLAY")
	if runtime.GOOS == "linux" {
		env = env.With("HOME="+folder, "XDG_CONFIG_HOME="+folder, "XDG_CACHE_HOME="+folder, "XDG_DATA_HOME="+folder)
	}
	if len(folder) <= socketRoom {
		env = env.With("TMPDIR=" + folder)
	}
	return append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.NoInheritEnv, chromedp.Env(env...), chromedp.UserDataDir(filepath.Join(folder, "profile")),
		// Chromium does not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("allow-insecure-localhost", true),
		// Loopback goes through the gate too, and nothing goes round it: no look-up, and no UDP.
		chromedp.ProxyServer("http://"+gate), chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	)
}

// Allow replaces the policy.
func (b *Browser) Allow(policy Policy) { b.policy.Store(&policy) }

func (b *Browser) allowed() Policy { return *b.policy.Load() }

// Alive is false once the browser has exited.
func (b *Browser) Alive() bool { return b.tab.Err() == nil }

// Close ends the browser, and removes its profile.
func (b *Browser) Close() { b.end() }
