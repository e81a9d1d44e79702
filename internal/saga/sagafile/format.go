package sagafile

import "reflect"

// What a saga file and its steps are read into. The published schema is made from them.
var (
	FileType = reflect.TypeFor[sagaFile]()
	StepType = reflect.TypeFor[stepFile]()
)
