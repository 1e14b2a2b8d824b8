title: The R-norm, interactively
author: The rnorm_edu developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, README.md]

execute:
  execute_notebooks: cache  # book/_ext/execution.py fills the cache, and empties it when the package changes
  timeout: 600

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false  # book/_ext/printing.py arranges the parts
  latex_documents:
    targetname: rnorm.tex
    title: The R-norm, interactively

sphinx:
  recursive_update: true  # or the theme's own options below are lost
  local_extensions:
    anchors: book/_ext  # puts the folder on the path
  config:
    extensions:  # in full, to leave out Jupyter Book's sphinx_thebe, whose script fails on every page
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.githubpages  # writes .nojekyll, without which a branch served by Pages loses _static/
      - sphinx.ext.napoleon
      - sphinx.ext.viewcode
      # In book/_ext:
      - anchors
      - api
      - downloads
      - execution
      - folds
      - inline
      - mentions
      - previews
      - printing
      - repository
    autodoc_member_order: bysource
    autodoc_typehints: none
    html_css_files: [book.css]
    html_js_files: [book.js, place.js, previews.js]
    html_search_scorer: book/_ext/scorer.js
    html_show_search_summary: false  # a summary would show raw TeX, and cannot be fetched from a disk
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: []  # a second search button would leave the phone's menu dead
    html_use_index: false
    latex_domain_indices: false
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: openany,oneside
      fncychap: ""
      makeindex: ""
      printindex: ""
      preamble: \usepackage{print}
    latex_additional_files: [book/_ext/print.sty]
    latex_use_xindy: false
    mathjax3_config:
      options:
        menuOptions: {settings: {inTabOrder: false}}
    myst_heading_anchors: 3
    napoleon_use_param: false  # or "linear, constant : array and float" becomes two wrong entries
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_ipywidgets_js: {}  # no scripts from the network
    nb_merge_streams: true
    nb_render_markdown_format: myst
    pygments_style: default  # for the PDF; the theme has its own
    togglebutton_open_on_print: false  # book.css prints every fold but the closed solutions
