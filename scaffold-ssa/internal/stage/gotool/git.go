package gotool

import (
	"os"
	"path/filepath"
)

// repositoryVariables are the environment variables that make git use one repository, whatever folder it runs in.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
}

// UnsetGitHookEnv unsets the variables that git sets when it runs a hook. They would otherwise point every git command
// at the hook's repository, including those that the go command and kustomize run on other repositories.
//
// If the work tree has no .git, git cannot find the repository without GIT_DIR and GIT_WORK_TREE. Those two are then
// kept, as absolute paths.
func UnsetGitHookEnv() {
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
