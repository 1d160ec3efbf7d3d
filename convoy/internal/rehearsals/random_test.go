package rehearsals_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

var nights = flag.Uint64("nights", 1, "how many seeded random nights to run")

// randomNight has tasks that each add a line of their own to one of two lists.
type randomNight struct {
	night
	random *rand.Rand
	refs   []task.Ref
	listOf map[task.ID]string
}

func TestWhatLandsAfterARandomNightIsWhatWasIncluded(t *testing.T) {
	for seed := range *nights {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			n := &randomNight{night: newNight(t), random: rand.New(rand.NewPCG(seed, 1)), listOf: map[task.ID]string{}}
			n.Commit(n.Repo, Files{"list0": "top\n", "list1": "top\n"})
			for range 4 {
				n.addTask()
				n.disturb()
			}
			n.playRepairs()
			n.mergeInOrder()

			landed := n.Read(n.Repo, "list0") + n.Read(n.Repo, "list1")
			for _, ref := range n.refs {
				now := n.Show(ref)
				want := 1
				if now.Inclusion == task.Excluded && now.State != task.Merged {
					want = 0
				}
				require.Equal(t, want, strings.Count(landed, string(ref.ID)), "%s is %s: %+v", ref.ID, now.State, now.Autopilot.Steps)
			}
		})
	}
}

func (n *randomNight) addTask() {
	ref := n.Start("Add a line", enginetest.OnAutopilot)
	n.refs = append(n.refs, ref)
	list := fmt.Sprint("list", n.random.IntN(2))
	n.listOf[ref.ID] = list
	turn := n.Turn(ref)
	files := Files{list: n.Read(turn.Worktree, list) + string(ref.ID) + "\n"}
	if n.random.IntN(2) == 0 {
		n.Commit(turn.Worktree, files)
	} else {
		n.Write(turn.Worktree, files)
	}
	turn.Finish("Done.")
}

// disturb does something that a user might, with repairs under way or not.
func (n *randomNight) disturb() {
	if n.random.IntN(2) == 0 {
		n.playRepairs()
	}
	some := n.refs[n.random.IntN(len(n.refs))]
	switch n.random.IntN(5) {
	case 0:
		n.include(some, task.Excluded)
	case 1:
		n.include(some, "")
	case 2:
		n.Commit(n.Repo, Files{"list0": n.Read(n.Repo, "list0") + "mine\n"})
	case 3:
		if passed := n.passed(); len(passed) > 0 {
			n.OK(n.Land.Merge(n.Ctx, passed[0].Whole(), api.Merge{}))
		}
	case 4:
		n.playRepairs()
		n.Restart()
	}
}

// playRepairs resolves each conflict by adding the task's line to the other side's list.
func (n *randomNight) playRepairs() {
	for {
		n.Rehearsed()
		at := slices.IndexFunc(n.refs, func(ref task.Ref) bool { return n.Show(ref).State.Active() })
		if at < 0 {
			return
		}
		turn := n.Turn(n.refs[at])
		list := n.listOf[turn.Task.ID]
		theirs := n.Git(turn.Worktree, "show", turn.Task.Last().TakesIn[0]+":"+list)
		turn.Write(list, theirs+"\n"+string(turn.Task.ID)+"\n")
		turn.Finish("Resolved.")
	}
}
