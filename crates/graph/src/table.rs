//! The macros that define a level's operators, and their parameters, from one table.

/// Defines a level's operator enum, its [`Info`](crate::Info) rows (as `row`) and its text.
///
/// `embeds` names a variant that wraps the operators of another table. A parameter is printed by
/// its `Debug`. A table that starts with `parsed;` can also be read back, and its parameters must
/// be [`Field`](crate::text::Field)s.
#[macro_export]
macro_rules! operators {
    (parsed; $($table:tt)+) => {
        $crate::operators!(@define $($table)+);
        $crate::operators!(@parse $($table)+);
    };
    (
        @define
        $(#[$meta:meta])*
        $visibility:vis enum $table:ident $(embeds $inner:ident)? {
            $(
                $(#[$doc:meta])*
                $name:ident $(($($field:ident: $type:ty),+))? => $info:expr,
            )+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $table {
            $(
                /// An operator that this level shares with another.
                $inner($inner),
            )?
            $($(#[$doc])* $name $(($($type),+))?,)+
        }

        impl $table {
            #[inline]
            #[allow(unused_variables)]
            fn row(self) -> $crate::Info {
                match self {
                    $(Self::$inner(inner) => $crate::Operator::info(inner),)?
                    $(Self::$name $(($($field),+))? => $info,)+
                }
            }
        }

        $(
            impl From<$inner> for $table {
                fn from(inner: $inner) -> Self {
                    Self::$inner(inner)
                }
            }
        )?

        impl ::std::fmt::Display for $table {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                match self {
                    $(Self::$inner(inner) => ::std::fmt::Display::fmt(inner, f),)?
                    $(Self::$name $(($($field),+))? => {
                        f.write_str(stringify!($name))?;
                        $(write!(f, "[{}]", [$(format!("{:?}", $field)),+].join(", "))?;)?
                        Ok(())
                    })+
                }
            }
        }
    };
    (
        @parse
        $(#[$meta:meta])*
        $visibility:vis enum $table:ident $(embeds $inner:ident)? {
            $(
                $(#[$doc:meta])*
                $name:ident $(($($field:ident: $type:ty),+))? => $info:expr,
            )+
        }
    ) => {
        impl $crate::text::Parse for $table {
            fn names() -> Vec<&'static str> {
                [$(&<$inner as $crate::text::Parse>::names()[..],)? &[$(stringify!($name)),+][..]]
                    .concat()
            }

            fn parse(
                name: &str,
                line: &mut $crate::text::Line<'_>,
            ) -> Result<Option<Self>, $crate::text::ParseError> {
                Ok(match name {
                    $(stringify!($name) => {
                        $(
                            let mut opener = ::std::iter::once("[").chain(::std::iter::repeat(","));
                            $(let $field: $type = line.parameter(opener.next(), stringify!($field))?;)+
                            line.expect("]")?;
                        )?
                        Some(Self::$name $(($($field),+))?)
                    })+
                    _ => None$(.or(<$inner as $crate::text::Parse>::parse(name, line)?.map(Self::$inner)))?,
                })
            }
        }
    };
    ($($table:tt)+) => {
        $crate::operators!(@define $($table)+);
    };
}

/// Defines an enum of plain variants that can be a parameter of a `parsed` table.
#[macro_export]
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $type:ident { $($(#[$doc:meta])* $name:ident,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $type { $($(#[$doc])* $name,)+ }

        impl $crate::text::Field for $type {
            fn parse(line: &mut $crate::text::Line<'_>) -> Result<Self, $crate::text::ParseError> {
                line.keyword(&[$((stringify!($name), Self::$name)),+])
            }
        }
    };
}
