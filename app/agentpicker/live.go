package agentpicker

import (
	"drover/app/kit"
	"drover/convoy/task"
)

const liveValue = "live"

func (p *Picker) makeLive() {
	p.Live = kit.NewPicker("Headless", func(value string) { p.choose(func(o *task.Options) { o.Live = value == liveValue }) })
	p.Live.Tip = "How the CLI runs"
	p.Live.Width = 460
}

func (p *Picker) showLive(o task.Options) {
	value := ""
	if o.Live {
		value = liveValue
	}
	fill(p.Live, p.agent().Abilities.Sessions, []kit.Option{
		{Label: "Headless", Detail: "One process for each turn."},
		{Value: liveValue, Label: "Live (Alpha)", Detail: "Its own screen stays open in tmux, to watch and steer."},
	}, value)
}
