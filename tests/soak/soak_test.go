//go:build desktop && linux

// Package soak kills the engine, its runner, the window and agents at random moments of a
// mixed load, and checks after each kill that every promise has held.
package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

var (
	kills = flag.Int("kills", 15, "how many processes to kill")
	seed  = flag.Uint64("seed", 1, "chooses the load, the victims and the moments")
)

func TestMain(m *testing.M) { harness.Main(m) }

// soak is a world with the real window on it. Only that window ever starts an engine.
type soak struct {
	*harness.World
	random         *rand.Rand
	program, drone string
	repos          []string
	diary          string
	window         *exec.Cmd
	client         *api.Client
	engine         int
	// victim is the last one, and judged holds the attempts whose verdicts came before its kill.
	victim string
	judged map[attemptKey]bool

	mu     sync.Mutex
	ledger ledger
}

func TestNoKillBreaksAPromise(t *testing.T) {
	program := harness.Desktop(t, "drover/cmd/drover-desktop")
	harness.Patience += time.Duration(*kills) * 10 * time.Second
	w := harness.NewUser(t)
	s := &soak{World: w, random: rand.New(rand.NewPCG(*seed, 0)), program: program, drone: fakecli.InstallDrone(w), diary: filepath.Join(w.Dir, "diary", "steps")}
	s.judged = map[attemptKey]bool{}
	s.Write(s.diary, "")
	s.repos = []string{s.userRepo("small", 0), s.userRepo("large", 1200)}
	s.Display(960, 640)
	s.openWindow()
	s.awaitEngine()
	for _, repo := range s.repos {
		// The agents are sandboxed, and must still write the diary.
		s.Must("project", "add", repo)
		s.Must("project", "set", repo, "--cache", filepath.Dir(s.diary))
	}

	killed := map[string]int{}
	var victims []string
	for done := 1; done <= *kills; done++ {
		load, stop := context.WithCancel(s.Ctx)
		var users sync.WaitGroup
		for range 3 {
			u := &user{soak: s, random: rand.New(rand.NewPCG(s.random.Uint64(), 0))}
			users.Go(func() { u.work(load) })
		}
		time.Sleep(time.Duration(s.random.Int64N(int64(700 * time.Millisecond))))
		if len(victims) == 0 {
			// In rounds, so that a short run kills each kind too.
			victims = []string{"engine", "engine", "engine", "runner", "agent", "window"}
			s.random.Shuffle(len(victims), reflect.Swapper(victims))
		}
		victim := victims[0]
		victims = victims[1:]
		s.victim = victim
		s.kill(victim)
		killed[victim]++
		stop()
		users.Wait()
		s.awaitEngine()
		s.awaitRest()
		if s.check(done%50 == 0 || done == *kills); t.Failed() {
			t.Fatalf("after kill %d, of the %s, with seed %d", done, victim, *seed)
		}
	}
	t.Logf("killed %v; acknowledged %v", killed, s.ledger.counts)
}

func (s *soak) openWindow() {
	s.window = s.Command(s.program)
	require.NoError(s.T, s.window.Start())
}

func (s *soak) kill(victim string) {
	switch victim {
	case "engine":
		require.NoError(s.T, syscall.Kill(s.engine, syscall.SIGKILL))
		s.until("the engine has gone", func() bool { return syscall.Kill(s.engine, 0) != nil || isZombie(s.engine) })
	case "runner":
		s.until("a runner has an agent", func() bool { return len(s.drones()) > 0 })
		s.KillRunners()
	case "window":
		require.NoError(s.T, s.window.Process.Kill())
		_ = s.window.Wait()
		s.openWindow()
	default:
		s.until("an agent is killed", func() bool {
			return slices.ContainsFunc(s.drones(), func(p *process.Process) bool {
				args, _ := p.CmdlineSlice()
				return len(args) > 2 && p.Kill() == nil
			})
		})
	}
}

func isZombie(pid int) bool {
	status, _ := (&process.Process{Pid: int32(pid)}).Status()
	return slices.Contains(status, process.Zombie)
}

// drones returns this world's agents and their children.
func (s *soak) drones() []*process.Process {
	all, err := process.Processes()
	require.NoError(s.T, err)
	return slices.DeleteFunc(all, func(p *process.Process) bool {
		command, _ := p.Cmdline()
		return !strings.HasPrefix(command, s.drone) || strings.HasSuffix(command, "--help") || strings.HasSuffix(command, "--version")
	})
}

// until polls, because the processes that would send events are the ones being killed.
func (s *soak) until(what string, met func() bool) {
	s.T.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(10 * time.Millisecond) {
		require.True(s.T, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// awaitEngine returns once the window has an engine again, and a connection to it.
func (s *soak) awaitEngine() {
	if s.client != nil {
		s.client.Close()
	}
	s.until("the window has started an engine", func() bool {
		var err error
		s.client, err = api.Attach(s.Ctx, s.Data)
		return err == nil
	})
	status, err := s.client.Status(s.Ctx)
	require.NoError(s.T, err)
	s.engine = status.PID
	s.until("the window is connected", func() bool {
		connections, _ := net.ConnectionsPid("tcp4", int32(s.window.Process.Pid))
		return slices.ContainsFunc(connections, func(c net.ConnectionStat) bool { return c.Status == "ESTABLISHED" })
	})
}

func (s *soak) awaitRest() {
	s.until("all work has ended", func() bool {
		// A merge that was asked for goes on after a crash, with nobody waiting for it.
		page, err := s.client.Tasks(s.Ctx, api.TaskQuery{})
		require.NoError(s.T, err)
		if slices.ContainsFunc(page.Tasks, func(t api.Task) bool { return t.MergeQueue.Pending() }) {
			return false
		}
		status, err := s.client.Status(s.Ctx)
		require.NoError(s.T, err)
		untidy, _ := filepath.Glob(filepath.Join(s.Data.Private(), "untidy", "*"))
		return status.Busy+status.Queued+len(untidy) == 0
	})
}
