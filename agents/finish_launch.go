package agents

import "os"

// Avoider is an adapter whose CLI can be started without a project's own hooks, plugins and servers.
type Avoider interface {
	LeaveOutProjectConfig(turn Turn, disk Disk, launch *Launch)
}

// FinishLaunch completes a launch, of a turn or of a terminal, with what depends on the disk.
func (job Job) FinishLaunch(launch Launch) (Launch, error) {
	if avoider, ok := job.Adapter.(Avoider); ok && job.Turn.WithoutProjectConfig {
		avoider.LeaveOutProjectConfig(job.Turn, os.DirFS, &launch)
	}
	if launch.Pin != nil {
		launch.Args = append(launch.Args, launch.Pin(os.DirFS)...)
	}
	if launch.Vet != nil {
		return launch, launch.Vet(os.DirFS)
	}
	return launch, nil
}
