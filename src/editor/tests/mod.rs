mod editing;
mod keeping;
