package sagafile

import "reflect"

// FileType and StepType are the types that a saga file and its steps are decoded into. The published schema is
// generated from them.
var (
	FileType = reflect.TypeFor[sagaFile]()
	StepType = reflect.TypeFor[stepFile]()
)
