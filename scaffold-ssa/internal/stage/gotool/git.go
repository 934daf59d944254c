package gotool

import (
	"os"
	"path/filepath"
)

// repositoryVariables aim git at one repository, whatever folder it runs in.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
}

// LeaveGitHook takes out of this process's environment what git sets for a hook. A run starts git in
// other folders than the hook's, and so do the go command and kustomize, in repositories of their own.
// The variables stay only for a work tree that git could not find without them.
func LeaveGitHook() {
	dir, tree := os.Getenv("GIT_DIR"), os.Getenv("GIT_WORK_TREE")
	for _, name := range repositoryVariables {
		_ = os.Unsetenv(name) // it fails only for a malformed name
	}
	if _, err := os.Lstat(filepath.Join(tree, ".git")); dir == "" || tree == "" || err == nil {
		return
	}
	for name, value := range map[string]string{"GIT_DIR": dir, "GIT_WORK_TREE": tree} {
		absolute, _ := filepath.Abs(value) // without a working folder, nothing else works either
		_ = os.Setenv(name, absolute)
	}
}
