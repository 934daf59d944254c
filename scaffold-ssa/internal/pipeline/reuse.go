package pipeline

import (
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file lets migrate write what an assess has just proven, without proving it again.

// migrationInputs is all that migrateCopy depends on.
type migrationInputs struct {
	Stage                         [sha256.Size]byte
	Options                       config.Options
	NoAlias, ConvertSchemeBuilder bool
	Backend                       apiserver.Backend
	// Samples may come from files outside the stage.
	Samples specimen.Samples
	// Year goes into licence notices.
	Year int
}

// migrationKey returns a digest of the inputs. It reports false if some of them cannot go into one.
func migrationKey(in staged, options MigrateOptions) (workspace.Key, bool) {
	// The other backends are programs and images of the user's, which can change under one name.
	isBuiltIn := options.Backend == apiserver.Embedded || options.Backend == NoBackend
	stage, isWhole := in.stage.Inputs()
	inputs, err := json.Marshal(migrationInputs{
		Stage:                stage,
		Options:              in.tree.Options,
		NoAlias:              options.NoAlias,
		ConvertSchemeBuilder: options.ConvertSchemeBuilder,
		Backend:              options.Backend,
		Samples:              in.samples,
		Year:                 time.Now().Year(),
	})
	return sha256.Sum256(inputs), isBuiltIn && isWhole && err == nil
}

// keepAssessment stores an outcome for a later migrate, unless something failed or did not build.
// The cause of that can lie outside the key: a module that could not be downloaded, say.
func keepAssessment(in staged, key workspace.Key, outcome *Outcome) {
	if outcome.Report.Verdict == report.VerdictFailed || !outcome.allBuilt {
		return
	}
	if data, err := json.Marshal(outcome); err == nil {
		_ = in.stage.StoreResult(key, data) // if this fails, migrate does the work itself
	}
}

// keptAssessment returns the outcome of an assess that had the same inputs, or nil.
func keptAssessment(in staged, options MigrateOptions) *Outcome {
	if options.NoReuse {
		return nil
	}
	key, ok := migrationKey(in, options)
	if !ok {
		return nil
	}
	var outcome Outcome
	data, err := in.stage.LoadResult(key)
	if err != nil || json.Unmarshal(data, &outcome) != nil {
		return nil
	}
	return &outcome
}
