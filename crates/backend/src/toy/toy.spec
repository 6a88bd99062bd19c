# An imaginary machine that uses every key and flag. simulator.rs runs its assembly text, in which
# the destination comes first.

$arch = "Toy";

%reg_classes = (
	gp => [
		{ name => "sp", type => 4 },
		{ name => "r1", type => 1 },
		{ name => "r2", type => 1 },
		{ name => "r3", type => 1 },
		{ name => "r4", type => 1 },
		{ name => "r5", type => 2 },
		{ name => "r6", type => 2 },
		{ mode => "Word" },
	],
	fp => [
		{ name => "f0", type => 1 },
		{ name => "f1", type => 1 },
		{ mode => "Float" },
	],
	flags => [
		{ name => "status", type => 4 },
		{ mode => "Word", flags => "manual_ra" },
	],
);

%emit_templates = (
	all   => 'operands.all_inputs()',
	start => 'attr.start',
	width => 'attr.width',
);

my %constant = (
	reg_req => { out => [ "gp" ] },
	mode    => "Word",
	attr    => "number: i64",
	emit    => ". symbol %result #%number",
);

my %unary = (
	reg_req => { in => [ "gp" ], out => [ "gp" ] },
	ins     => [ "value" ],
	mode    => "Word",
);

my %binary = (
	reg_req => { in => [ "gp", "gp" ], out => [ "gp" ] },
	ins     => [ "left", "right" ],
	mode    => "Word",
);

my %field = (
	template  => \%unary,
	attr_type => "Field",
	emit      => ". extract %result %value #%start #%width",
);

my %comparison = (
	template  => \%binary,
	irn_flags => "R",
	reg_req   => { in => [ "gp", "gp" ], out => [ "flags" ] },
);

%nodes = (

# Constants

Nothing => {
	op_flags  => "NI",
	irn_flags => "R",
	reg_req   => { out => [ "none" ] },
	mode      => "Word",
},

Symbol       => { template => \%constant, op_flags => "c|NB", irn_flags => "R" },
SlowSymbol   => { template => \%constant, irn_flags => "R", latency => 4.5, emit => ". distant %result #%number" },
PlainSymbol  => { template => \%constant, op_flags => "N" },
Secret       => { template => \%constant, irn_flags => "N", state => "pinned", emit => ". secret %result #%number" },
UniqueSymbol => { template => \%constant, cmp_attr => "return true;" },

# Arithmetic

Add => {
	template       => \%binary,
	op_flags       => "C|L",
	modified_flags => [ "equal", "less" ],
	emit           => ". add %result %left %right",
},

Offset => {
	template  => \%unary,
	irn_flags => "R",
	attr      => "amount: i64",
	emit      => ". offset %result %value #%amount",
},

Increment => {
	template       => \%unary,
	irn_flags      => "R",
	modified_flags => [ "equal" ],
	emit           => ". increment %result %value",
},

Multiply => {
	template => \%binary,
	op_flags => "C",
	reg_req  => { in => [ "gp", "gp" ], out => [ "in_r1 in_r2" ] },
	latency  => 3,
	emit     => ". multiply %result %result %right",
},

Negate => {
	template => \%unary,
	reg_req  => { in => [ "gp" ], out => [ "gp !in_r1" ] },
	emit     => ". move %result #0
	             . subtract %result %result %value",
},

Subtract => {
	template => \%binary,
	reg_req  => { in => [ "r3 r4", "r3" ], out => [ "!r1" ] },
	emit     => ". subtract %result %left %right",
},

Xor => {
	arity => 2,
	mode  => "Word",
	emit  => ". xor %result %op_1 %op_2",
},

Divide => {
	state   => "exc_pinned",
	reg_req => { in => [ "gp", "gp" ], out => [ "gp", "gp" ] },
	ins     => [ "dividend", "divisor" ],
	outs    => [ "quotient", "remainder" ],
	latency => 10,
	emit    => ". divide %quotient %remainder %dividend %divisor",
},

Sum        => { arity => "variable", mode => "Word", emit => ". sum %result %all" },
AnySum     => { arity => "any", mode => "Word", emit => ". sum %result %all" },
GrowingSum => { arity => "dynamic", ins => [ "first" ], mode => "Word", emit => ". sum %result %all" },

Copy  => { arity => 1, emit => ". probe %result %op_1" },
Truth => { reg_req => { out => [ "gp" ] }, emit => ". symbol %result #1" },

Opaque => {
	op_flags => "H",
	mode     => "Word",
	arity    => 1,
	latency  => 0,
},

# Attributes and constructors

Rotate => {
	template  => \%unary,
	attr      => "count: u32",
	cmp_attr  => "a % 64 != b % 64",
	hash_func => "hash_rotation",
	emit      => ". rotate %result %value #%count",
},

Extract => {
	template => \%field,
	attr     => "start: u8, width: u8",
},

ExtractRange => {
	template  => \%field,
	args      => [ { type => "std::ops::Range<u8>", name => "bits" }, { type => "Node", name => "value" } ],
	init_attr => "attr.start = bits.start; attr.width = bits.end - bits.start;",
},

Double => {
	template       => \%unary,
	rd_constructor => "match builder.int_value(value) {
	                       Some(constant) => builder.int(2 * constant),
	                       None => builder.pure(Toy::Double, &[value]),
	                   }",
	emit           => ". sum %result %value %value",
},

# Effects

Load => {
	state   => "mem_pinned",
	reg_req => { in => [ "gp" ], out => [ "gp" ] },
	ins     => [ "base" ],
	mode    => "Word",
	attr    => "offset: i64",
	latency => 4,
	emit    => ". load %result #%offset %base",
},

Probe => {
	op_flags => "K",
	state    => "mem_pinned",
	template => \%unary,
	emit     => ". probe %result %value",
},

Tick => {
	op_flags => "K",
	emit     => ". tick",
},

Store => {
	state   => "pinned",
	reg_req => { in => [ "gp" ] },
	ins     => [ "value" ],
	attr    => "address: i64",
	emit    => ". store #%address %value",
},

SystemCall => {
	op_flags => "I",
	state    => "pinned",
	emit     => ". system",
},

# The flags and control

Compare  => { template => \%comparison, modified_flags => [ "equal", "less" ], emit => ". compare %left %right" },
TestLess => { template => \%comparison, modified_flags => [ "less" ], emit => ". order %left %right" },

SelectIfLess => {
	reg_req => { in => [ "flags", "gp", "gp" ], out => [ "gp" ] },
	ins     => [ "flags", "yes", "no" ],
	mode    => "Word",
	emit    => ". select %result %yes %no",
},

ExitIfLess => {
	op_flags => "F",
	state    => "pinned",
	reg_req  => { in => [ "flags" ] },
	attr     => "exit: Exit",
	emit     => ". exit",
},

BranchIfLess => {
	op_flags => "X|Y",
	state    => "pinned",
	reg_req  => { in => [ "flags" ] },
	emit     => ". branch",
},

Halt => {
	op_flags => "X",
	state    => "pinned",
	arity    => 1,
	emit     => ". halt %op_1",
},

);
