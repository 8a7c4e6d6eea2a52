# The new keys come from an input that was applied with another value than its default.
export TF_VAR_users='[{name="kim"},{name="lee"}]'
init; deploy terraform_data.user
fix
quiet "after a plain run"
