/** Variables that the shell or a program obeys, and that may already be exported. */
const OBEYED =
  /^(path|cdpath|fpath|IFS|HOME|ENV|PS\d|PWD|OLDPWD|SHELL\w*|BASH\w*|PROMPT\w*|S?RANDOM|SECONDS|OPT\w+|HIST\w+|MAIL\w*|TMOUT|POSIX\w*|\w*IGNORE|TE?MP(DIR)?|EDITOR|VISUAL|BROWSER|LESS\w*|\w*(PATH|PAGER|_HOME|_OPTIONS|_OPTS?|FLAGS|CONFIG\w*|_PROXY|_proxy)|(LD|DYLD|GIT|GH|GLAB|XDG|SSH|NODE|NPM|npm|PIP|CARGO|DOCKER|BAT|TAR|UV|YARN)_\w+|(GO|PYTHON|PERL|RUBY|RUST|ZIP|UNZIP|XZ|GZIP)[A-Z\d_]*)$/;
const HARMLESS_SETTING =
  /^((LC_[A-Z]+|LANG|TZ|NO_COLOR|COLUMNS|TERM|CI)=[\w.@+-]*|TZ=\w+\/\w+|(GIT_|GH_)?PAGER=(cat)?|GIT_OPTIONAL_LOCKS=0)$/;

/** Whether setting this variable changes nothing but what the command line itself reads from it. */
export const isOwnVariable = (name: string): boolean => /^[a-z_]\w*$/i.test(name) && !OBEYED.test(name);

/** Whether `NAME=value` may be handed to any program. */
export const isHarmlessSetting = (setting: string): boolean => HARMLESS_SETTING.test(setting);
