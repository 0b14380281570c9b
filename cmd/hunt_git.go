package cmd

import (
	"os/exec"

	"github.com/colorgo/colorgo/internal/graph"
	"github.com/colorgo/colorgo/internal/patch"
	"github.com/colorgo/colorgo/internal/target"
)

func gitChanges(revisions string) ([]patch.File, error) {
	return patch.FromGit(revisions, target.NewFinder(&graph.Program{}))
}

func git(args ...string) ([]byte, error) { return exec.Command("git", args...).Output() }
