// Package availability finds the coding CLIs on this computer and probes them,
// in the background. It also builds the PATH for all that the engine starts.
// Results are held in memory only.
package availability

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

const (
	// EditDelay is how long a changed path rests before it is checked.
	EditDelay = 300 * time.Millisecond
	// Timeout bounds each step of a check: the search, the help and the version.
	// Gemini takes 6 s to print its version on a busy machine.
	Timeout = 30 * time.Second
	// killWait is how long Close gives the system to remove killed probes.
	killWait = time.Second
)

// ErrClosed is returned by whatever waits on a closed [Checker].
var ErrClosed = errors.New("Drover is quitting.")

// Config is what a [Checker] needs.
type Config struct {
	Agents []agents.Info
	// Paths are the executables that the user chose.
	Paths map[task.AgentID]string
	// Env is the engine's environment. Its PATH, if it has one, is searched first.
	Env proc.Env
	// ExtraPath holds the folders that the user added.
	ExtraPath []string
	// Self is the running drover binary, which is also every scripted agent.
	Self string
	// OnChange is called after statuses change, from one goroutine of the
	// checker's own and with no lock held, perhaps before New has returned. One
	// call may cover several changes.
	OnChange func()
	// After measures [EditDelay] and [Timeout]. Nil means [time.After].
	After func(time.Duration) <-chan time.Time
}

// Checker knows whether each agent can be started. It is safe for concurrent use.
type Checker struct {
	self    string
	after   func(time.Duration) <-chan time.Time
	search  *searchPath
	ctx     context.Context
	close   context.CancelFunc
	changes chan struct{}
	running sync.WaitGroup

	mu     sync.Mutex
	checks map[task.AgentID]*check
	chosen map[task.AgentID]string
	// ended holds the end of each agent's last check. It outlives a removed
	// agent, whose probe may still be running when the agent comes back.
	ended map[task.AgentID]chan struct{}
}

// New starts checking every agent in the background, and returns at once.
func New(config Config) *Checker {
	c := &Checker{
		self:    config.Self,
		after:   config.After,
		search:  newSearchPath(config),
		changes: make(chan struct{}, 1),
		checks:  map[task.AgentID]*check{},
		chosen:  map[task.AgentID]string{},
		ended:   map[task.AgentID]chan struct{}{},
	}
	if c.after == nil {
		c.after = time.After
	}
	c.ctx, c.close = context.WithCancel(context.Background())
	for id, path := range config.Paths {
		c.chosen[id] = unpaste(path, config.Env)
	}
	c.SetAgents(config.Agents)
	if config.OnChange != nil {
		go c.announce(config.OnChange)
	}
	return c
}

func (c *Checker) announce(onChange func()) {
	for {
		select {
		case <-c.changes:
			onChange()
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *Checker) changed() {
	select {
	case c.changes <- struct{}{}:
	default:
	}
}

// Status returns what is known of an agent now. It never blocks.
func (c *Checker) Status(id task.AgentID) task.Availability {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.checks[id]; k != nil {
		return k.result
	}
	return unknownAgent(id)
}

// Check checks an agent anew, unless it is being checked.
func (c *Checker) Check(id task.AgentID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.checks[id]; k != nil && !k.checking() {
		c.begin(k.info, nil)
	}
}

// Recheck checks an agent whose files have changed, so a check under way is void.
func (c *Checker) Recheck(id task.AgentID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.checks[id]; k != nil {
		c.begin(k.info, nil)
	}
}

// CheckAll checks anew every agent that is not being checked.
func (c *Checker) CheckAll() {
	for _, k := range c.current() {
		c.Check(k.info.ID)
	}
}

// SetPath chooses an agent's executable; an empty path returns to discovery.
// The old result is void at once, and the check follows after [EditDelay].
// Setting the same path again does nothing.
func (c *Checker) SetPath(id task.AgentID, path string) {
	path = unpaste(path, c.search.env)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.chosen[id] == path {
		return
	}
	c.chosen[id] = path
	if k := c.checks[id]; k != nil {
		c.begin(k.info, c.after(EditDelay))
	}
}

// SetAgents replaces the list of agents. Only those that are new, or have
// another program, are checked.
func (c *Checker) SetAgents(infos []agents.Info) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, k := range c.checks {
		if !slices.ContainsFunc(infos, func(info agents.Info) bool { return info.ID == id }) {
			k.cancel()
			delete(c.checks, id)
			delete(c.chosen, id)
			c.changed()
		}
	}
	for _, info := range infos {
		if k := c.checks[info.ID]; k == nil || k.info.Program != info.Program {
			c.begin(info, nil)
		}
	}
}

// SetExtraPath replaces the folders that the user added. An available agent is
// checked again only if a folder was taken away, since it may have relied on it.
func (c *Checker) SetExtraPath(folders []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, now := c.search.setExtra(folders)
	if slices.Equal(before, now) {
		return
	}
	lost := slices.ContainsFunc(before, func(folder string) bool { return !slices.Contains(now, folder) })
	for _, k := range c.checks {
		if lost || k.result.Status != task.AgentAvailable {
			c.begin(k.info, nil)
		}
	}
}

// Env returns the environment for a program that the engine starts. For an
// agent, executable is its resolved path; otherwise it is empty. It touches no
// file, though the first calls wait briefly for the first look at the tool folders.
func (c *Checker) Env(executable string) proc.Env {
	c.awaitScan()
	return c.search.environment(executable)
}

func (c *Checker) awaitScan() {
	select {
	case <-c.search.ready:
	case <-c.ctx.Done():
	}
}

// Folders returns every folder in which agents are looked for, in order.
func (c *Checker) Folders() []string {
	var infos []agents.Info
	for _, k := range c.current() {
		infos = append(infos, k.info)
	}
	return c.search.shown(infos)
}

// current returns each agent's latest check, in order of id.
func (c *Checker) current() []*check {
	c.mu.Lock()
	defer c.mu.Unlock()
	var checks []*check
	for _, id := range slices.Sorted(maps.Keys(c.checks)) {
		checks = append(checks, c.checks[id])
	}
	return checks
}

// Close kills every probe, and abandons any search that is stuck.
func (c *Checker) Close() {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	// The engine may exit next, so the kills must have been sent by then.
	gone := make(chan struct{})
	go func() {
		c.running.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(killWait):
	}
}
