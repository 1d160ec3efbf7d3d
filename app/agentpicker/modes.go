package agentpicker

import (
	"cmp"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// defaultMode names the choice of no mode, where each project may have its own default.
const defaultMode = "Default mode"

// SetProjectMode says that the work is for one project, and gives that project's default mode, if any.
func (p *Picker) SetProjectMode(mode task.Mode) {
	p.projectMode = &mode
	p.show()
}

// shownMode returns the mode that the work will have, or "" if that depends on its projects.
func (p *Picker) shownMode() task.Mode {
	if p.projectMode == nil {
		return p.chosen.Mode
	}
	usual, _ := p.usualMode()
	return cmp.Or(p.chosen.Mode, *p.projectMode, usual)
}

// usualMode returns the default of the chosen agent and account, and why that is not the sandbox.
func (p *Picker) usualMode() (_ task.Mode, whyNotFull string) {
	agent := p.agent()
	if p.chosen.Account != "" && agent.AccountMode == task.ModeFull {
		return task.ModeFull, ""
	}
	return agent.PreferredMode, agent.WhyNotFull
}

// DescribeMode says what the agent may do, and why it is not sandboxed if that was Drover's choice.
func (p *Picker) DescribeMode() string {
	text := kit.ModeOption(p.shownMode()).Detail
	if p.chosen.Mode == "" && p.projectMode != nil && *p.projectMode == "" {
		_, why := p.usualMode()
		text += " " + kit.Quoted(why)
	}
	return strings.TrimSpace(text)
}

// modeRefusal says why the chosen agent and account cannot have a mode, or returns "".
func (p *Picker) modeRefusal(mode task.Mode) string {
	refusal := p.agent().Refuses(mode, p.Options().Account)
	// The engine names a mode as the command line does.
	return strings.ReplaceAll(refusal, "mode "+string(mode), "mode “"+kit.ModeOption(mode).Label+"”")
}

// modes lists every mode, so that one which cannot be had says why.
func (p *Picker) modes() (options []kit.Option) {
	if p.last == nil && p.projectMode == nil {
		usual, why := p.usualMode()
		detail := "The project's default, or else “" + kit.ModeOption(usual).Label + "”. " + kit.Quoted(why)
		options = append(options, kit.Option{Label: defaultMode, Detail: strings.TrimSpace(detail)})
	}
	for _, mode := range task.Modes() {
		option := kit.ModeOption(mode)
		switch refusal := p.modeRefusal(mode); {
		case refusal != "":
			option.Detail = kit.Quoted(refusal)
			option.Hint = "Unavailable"
		case !slices.Contains(p.agent().Modes, mode):
			continue
		}
		options = append(options, option)
	}
	return options
}

func (p *Picker) pickMode(value string) {
	if refusal := p.modeRefusal(task.Mode(value)); refusal != "" {
		p.refuse(refusal)
		return
	}
	p.choose(func(o *task.Options) { o.Mode = task.Mode(value) })
}

// showMode keeps a mode that was chosen earlier even if it is refused now: any other would allow more or less.
func (p *Picker) showMode(offered bool) {
	mode := p.shownMode()
	refusal := p.modeRefusal(mode)
	p.Mode.Icon = theme.IconShield
	if refusal != "" || mode == task.ModeFullUnconfined {
		p.Mode.Icon = theme.IconAlert
	}
	fill(p.Mode, offered || refusal != "", p.modes(), string(mode))
	var caution string
	switch {
	case mode == task.ModeFullUnconfined && p.last == nil:
		caution = "Unconfined: the agent can do all that you can, without asking. That includes your checkout, your keys and other tasks."
	case mode == task.ModeFull && p.last == nil:
		caution = p.agent().SandboxCaveat
	}
	p.caution.say(cmp.Or(refusal, caution))
}

// DropUnconfined goes back to the agent's usual mode from the one that must be chosen anew for each task.
func (p *Picker) DropUnconfined() {
	if p.chosen.Mode == task.ModeFullUnconfined {
		p.chosen.Mode = ""
		p.show()
	}
}
