//! What is known of Terraform's functions, whatever their arguments are.

/// A class of functions. One function may be in several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Functions {
    /// The result is a string that is never empty.
    NeverEmpty,
    /// They fail rather than give null.
    NeverNull,
    /// The result is empty exactly when the argument is, blanks aside.
    KeepEmptiness,
    /// The result has as many elements as the only argument.
    KeepLength,
    /// They change the order or the type of a list, or drop its repeats or its empty strings.
    KeepElements,
    /// Where an element lands depends on where it was, and not on its value.
    KeepPositions,
    /// An element may land elsewhere once another is added or removed.
    ShiftPositions,
    /// The result is the elements of the lists that they are given, in order.
    JoinLists,
    /// The result is the same for any order of a list's elements.
    IgnoreOrder,
    /// The result is the same for a list as for a tuple, and for a map as for an object.
    IgnoreCollectionType,
    /// They move strings around, join them or compare them whole, and look inside none.
    IgnoreContents,
    /// They look for a pattern in a string, and take it out.
    Trim,
    /// They build a string out of other strings.
    BuildStrings,
    /// They parse a string.
    Decode,
    /// The result is known in full or not at all.
    AllOrNothing,
}

impl Functions {
    pub fn include(self, function: &str) -> bool {
        self.names().any(|name| name == function)
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::NeverEmpty => {
                "base64sha256 base64sha512 bcrypt cidrhost cidrsubnet jsonencode md5 sha1 sha256 \
                 sha512 timestamp uuid uuidv5 yamlencode"
            }
            Self::NeverNull => {
                "coalesce coalescelist compact concat distinct flatten format formatlist join merge \
                 replace setunion slice split substr templatefile trim trimprefix trimsuffix"
            }
            Self::KeepEmptiness => {
                "base64encode distinct keys lower reverse sort title tolist tomap toset tostring \
                 trimspace upper urlencode values"
            }
            Self::KeepLength => "keys reverse sort tolist tomap values",
            Self::KeepElements => "compact distinct reverse sort tolist toset",
            Self::KeepPositions => "concat flatten formatlist reverse setproduct slice tolist",
            Self::ShiftPositions => "compact concat flatten reverse setproduct slice",
            Self::JoinLists => "concat flatten tolist",
            Self::IgnoreOrder => "alltrue anytrue contains length one sort sum toset",
            Self::IgnoreCollectionType => {
                "compact contains element formatlist join jsonencode length one sort templatefile \
                 tolist tomap toset yamlencode"
            }
            Self::IgnoreContents => {
                "coalesce coalescelist compact concat contains distinct element flatten format \
                 formatlist join keys length lookup lower max merge min nonsensitive one range \
                 sensitive setintersection setproduct setsubtract setunion sort tolist tomap toset \
                 tostring trimspace try values zipmap"
            }
            Self::Trim => "replace trimprefix trimsuffix",
            Self::BuildStrings => "format join lower replace tostring trimprefix trimspace upper",
            Self::Decode => "csvdecode jsondecode yamldecode",
            Self::AllOrNothing => {
                "csvdecode jsondecode regex split tobool tonumber tostring yamldecode"
            }
        };
        names.split(' ')
    }
}

#[cfg(test)]
mod tests;
