"""What people call the columns of a corpus."""

import re


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


TEXT_NAMES = _names(
    "text texts content contents body review reviews reviewtext sentence comment comments "
    "commenttext document doc message article tweet texta "
    "文本 内容 正文 评论 评论内容 评价内容 文本内容 新闻内容 句子 文章 留言 內容 評論"
)
# These hold the text only where no column has one of the names above.
SHORT_TEXT_NAMES = _names(
    "title headline abstract summary description question query 标题 摘要 描述 问题 標題"
)
LABEL_NAMES = _names(
    "label labels class classes classname category categories cat topic topics tag tags target "
    "sentiment polarity intent y "
    "标签 类别 分类 类型 类目 主题 情感 情感倾向 栏目 標籤 類別 分類"
)
# These are not taken for the text or the label unless the user says so.
OTHER_NAMES = _names(
    "id idx index uid guid filename url date time year split unnamed0 编号 序号 日期 时间 年份"
)


def plain(name: str) -> str:
    """A column's name without capitals, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def is_column_name(name: str) -> bool:
    return any(
        plain(name) in names for names in (TEXT_NAMES, SHORT_TEXT_NAMES, LABEL_NAMES, OTHER_NAMES)
    )
