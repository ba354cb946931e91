//! naga's errors in the look's own terms. They name types and expressions by number.

use naga::common::wgsl::TypeContext;
use naga::proc::ResolveContext;
use naga::valid::{CallError, ExpressionError, FunctionError, ValidationError};
use naga::{Block, Expression, Function, Handle, Module, Span, Statement, Type};

use super::names;

/// What people bring from GLSL and Shadertoy, and what takes its place.
const FOREIGN_NAMES: [(&[&str], &str); 5] = [
    (&["iTime", "iGlobalTime", "iFrame", "time", "u_time"], "use `phase(seconds)`, which runs from 0 to 1 and repeats"),
    (&["iResolution", "u_resolution"], "`position` is in canvas heights, and `pixel_size()` is one pixel"),
    (&["fragCoord", "gl_FragCoord"], "use the position that `look` is given, or `on_screen(position)`"),
    (&["iChannel0", "iChannel1", "iChannel2", "iChannel3"], "a look has no textures; read noise with `field(0u)`"),
    (&["iMouse", "u_mouse"], "a look has no pointer; declare a slider with `// @param`"),
];

/// `after` is the source from where the error is.
pub fn parsing(message: &str, after: &str) -> String {
    let name = after.split(|letter: char| letter != '_' && !letter.is_alphanumeric()).next().unwrap_or_default();
    match FOREIGN_NAMES.iter().find(|(names, _)| names.contains(&name)) {
        Some((_, hint)) if message.contains("no definition in scope") => format!("there is no `{name}`; {hint}"),
        _ => message.into(),
    }
}

/// naga would blame our entry point for these, and not the line that has one.
pub fn fragment_only(module: &Module) -> Option<(Span, String)> {
    module.functions.iter().find_map(|(_, function)| {
        let derivative = function.expressions.iter().find(|(_, found)| matches!(found, Expression::Derivative { .. }));
        let (span, missing) = match derivative {
            Some((handle, _)) => (
                function.expressions.get_span(handle),
                "`fwidth`, `dpdx` or `dpdy`; use `pixel_size()`, and for a field `slope(i)`",
            ),
            None => {
                (find(&function.body, &|statement| matches!(statement, Statement::Kill))?, "`discard`; return black")
            }
        };
        Some((span, format!("a look is a compute shader, and has no {missing}")))
    })
}

pub fn validation(error: &ValidationError, module: &Module) -> String {
    let in_types = match error {
        ValidationError::Function { handle, source, .. } => of_types(source, &module.functions[*handle], module),
        _ => None,
    };
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |cause| cause.source());
    in_types.or(causes.last().map(ToString::to_string)).unwrap_or_default()
}

/// naga points at the value, and so at nothing if that is a parameter or a variable.
pub fn statement_at_fault(error: &ValidationError, module: &Module) -> Option<Span> {
    let ValidationError::Function { handle, source, .. } = error else { return None };
    find(&module.functions[*handle].body, &|statement| match (source, statement) {
        (FunctionError::InvalidCall { function: called, error }, Statement::Call { function, arguments, .. }) => {
            called == function
                && match error {
                    CallError::ArgumentType { index, seen_expression, .. } => {
                        arguments.get(*index) == Some(seen_expression)
                    }
                    CallError::ArgumentCount { seen, .. } => arguments.len() == *seen,
                    _ => false,
                }
        }
        (FunctionError::InvalidReturnType { expression, .. }, Statement::Return { value }) => expression == value,
        (FunctionError::InvalidIfType(seen), Statement::If { condition, .. }) => seen == condition,
        _ => false,
    })
}

fn find(block: &Block, is_it: &dyn Fn(&Statement) -> bool) -> Option<Span> {
    block.span_iter().find_map(|(statement, span)| match statement {
        _ if is_it(statement) => Some(*span),
        Statement::Block(inner) => find(inner, is_it),
        Statement::If { accept: one, reject: other, .. } | Statement::Loop { body: one, continuing: other, .. } => {
            find(one, is_it).or_else(|| find(other, is_it))
        }
        Statement::Switch { cases, .. } => cases.iter().find_map(|case| find(&case.body, is_it)),
        _ => None,
    })
}

fn of_types(error: &FunctionError, function: &Function, module: &Module) -> Option<String> {
    let named = |kind: Handle<Type>| names::without_prefix(&module.to_ctx().type_to_string(kind)).to_owned();
    let of = |expression: Handle<Expression>| {
        let (mut types, context) = (
            naga::front::Typifier::new(),
            ResolveContext::with_locals(module, &function.local_variables, &function.arguments),
        );
        types.grow(expression, &function.expressions, &context).ok()?;
        Some(names::without_prefix(&module.to_ctx().type_resolution_to_string(&types[expression])).to_owned())
    };
    Some(match error {
        FunctionError::InvalidCall { function: called, error } => {
            let name = module.functions[*called].name.as_deref()?;
            match *error {
                CallError::ArgumentType { index, required, seen_expression } => {
                    format!(
                        "argument {} of `{name}` must be {}, not {}",
                        index + 1,
                        named(required),
                        of(seen_expression)?
                    )
                }
                CallError::ArgumentCount { required, seen } => {
                    format!("`{name}` takes {required} arguments, not {seen}")
                }
                _ => return None,
            }
        }
        FunctionError::InvalidReturnType { expression, expected_ty } => format!(
            "`{}` must return {}, not {}",
            function.name.as_deref()?,
            expected_ty.map_or("nothing".into(), named),
            expression.map_or(Some("nothing".into()), of)?
        ),
        FunctionError::InvalidIfType(condition) => format!("a condition must be bool, not {}", of(*condition)?),
        FunctionError::InvalidSwitchType(value) => format!("`switch` needs an integer, not {}", of(*value)?),
        FunctionError::InvalidStoreTypes { pointer, value } => {
            format!("{} cannot be stored through {}", of(*value)?, of(*pointer)?)
        }
        FunctionError::Expression { source, .. } => match *source {
            ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. } => {
                format!("cannot apply {op:?} to {} and {}", of(lhs_expr)?, of(rhs_expr)?)
            }
            ExpressionError::InvalidUnaryOperandType(op, operand) => format!("cannot apply {op:?} to {}", of(operand)?),
            ExpressionError::InvalidArgumentType(called, index, argument) => {
                format!("argument {} of {called:?} cannot be {}", index + 1, of(argument)?)
            }
            ExpressionError::InvalidIndexType(index) => format!("an index must be an integer, not {}", of(index)?),
            _ => return None,
        },
        _ => return None,
    })
}
