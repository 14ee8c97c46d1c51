"""Words that name no topic. They are searched for, but alone they bring no memory into a turn."""

from lan_memory.text.lexicon import word_set

SMALL_TALK = word_set("""
    hi hello hey hiya yo howdy greetings morning afternoon evening night goodnight bye goodbye cya
    welcome thanks thank thx ty cheers please pls sorry oops pardon ok okay k alright right sure
    yes yeah yep yup nope nah fine good great nice cool awesome amazing perfect excellent wonderful
    brilliant lovely sweet wow whoa oh ah hmm um uh huh lol haha hehe well exactly indeed agreed
    true correct wrong sounds gotcha never mind nevermind whatever anyway wait moment second sec
    minute later soon ahead continue proceed stop cancel ready appreciate worries luck care lan
    你好 您好 哈喽 嗨 喂 早上好 早安 早 上午好 中午好 午安 下午好 晚上好 晚安 再见 拜拜 回见 回头
    谢谢 多谢 感谢 谢 辛苦 麻烦 客气 抱歉 对不起 不好意思 没关系 没事 没问题 没错 好的 好 行 可以
    收到 明白 了解 懂 知道 确实 当然 不错 厉害 棒 赞 完美 哈 嘿 呵 嘻 哇 唉 哎 噢 额 呃 稍等 等一下
    等等 等会 一会 待会 继续 接着 停 算了 不用 随便 加油 请问 请 澜
""")

# How a question or a remark is put, whatever it is about.
FILLER = word_set("""
    will would like want need know think feel get go come take give let say tell ask talk chat
    mention remember recall happen look see seem use try make keep put mean kind type sort thing
    stuff something anything everything nothing someone anyone one way lot bit little many much
    often long ever really actually maybe probably likely still already always usually currently
    recently lately now today tomorrow yesterday time day new next last first back around even
    else another every sometimes without gonna wanna
    什么 怎么样 怎么 怎样 如何 为什么 为啥 啥 哪里 哪儿 哪些 多少 几 谁 是否 是不是 有没有 能不能
    能 会 要 想 让 帮忙 帮 告诉 觉得 感觉 认为 记得 应该 需要 可能 已经 正在 现在 今天 明天 昨天
    最近 刚才 刚刚 之前 以前 之后 以后 后来 然后 时候 时间 因为 所以 但是 可是 不过 如果 而且 或者
    还是 其实 真的 真 非常 特别 比较 有点 一点 一些 一下 一样 一直 总是 每次 上次 这样 那样 这里
    那里 这些 那些 东西 事情 自己 来着 再 更 最 些 里 到 从 为 以 用 做 说 看 去 来 吗
""")

# The stock of requests to an assistant: "fix the error", "写个函数".
TASK_VERBS = word_set("""
    add analyze apply build calculate change check clean close comment commit compare compile
    complete compute convert copy count create debug define delete describe display draft edit
    execute expand explain export extract find finish fix format generate help implement import
    improve insert install list load merge modify move open optimize paste print pull push read
    redo refactor remove rename repeat rephrase replace rerun reset restart retry return reverse
    revert review rewrite run save search set shorten show simplify skip split start summarize
    switch translate undo update write
    写 改 跑 查 删 加 修 算 试 讲 换 运行 执行 启动 重启 停止 打开 关闭 创建 新建 添加 增加 删除
    修改 修复 更新 替换 重命名 移动 复制 保存 撤销 撤回 恢复 重试 重新 重写 重构 优化 简化 整理 清理
    检查 查看 查找 搜索 列出 显示 打印 输出 读取 解释 说明 介绍 总结 概括 翻译 分析 计算 转换 生成
    实现 安装 编译 构建 调试 提交 推送 拉取 合并 切换 排序 格式化 润色 补充 展开 完成 开始 处理 返回
    去掉
""")
TASK_NOUNS = word_set("""
    answer app argument array better bigger branch bug class code command config content current
    data dependency detail diff difference directory doc document english chinese error example
    fail faster file folder function haiku import input issue item joke json line log longer loop
    message method module number object output page paragraph parameter point poem problem program
    project query question readme regex request response result script sentence server short
    shorter simple simpler slow smaller status step string summary table task test text typo unit
    value variable version warning word work plus minus divide multiply
    代码 函数 方法 变量 参数 文件夹 文件 目录 脚本 程序 项目 模块 命令 配置 依赖 分支 日志 错误 报错
    警告 异常 问题 结果 内容 文档 注释 单元 测试 例子 示例 列表 数组 字符串 循环 正则 表达式 表格
    数据 查询 服务器 服务 开发 版本 状态 步骤 格式 类型 意思 区别 答案 回答 句子 段落 段 句 英文
    中文 笑话 诗 当前 上面 下面 前面 后面 简单 详细 短 长 快 慢 等于 乘以 除以
""")

# These do name topics, but so loosely that one of them alone is a chance match.
PLAIN = word_set("""
    able accept act action actual agree allow almost alone along amount appear approach area arrive
    available avoid away bad base basic become begin behind believe best big black blank block blue
    body bold bottom box break brief bright bring broken bump busy button call carry case catch
    cause center certain chance character chart choice choose circle clear column combine common
    complex concept condition confirm connect consider contain context control cool cost couple
    cover cross cut dark date deal decide deep depend design diagram different difficult direct
    double doubt draw drop due early easy effect effort eight either element empty end enjoy enough
    enter entire equal even event exact except exist expect experience extra face fact fair fall
    false far fast feature field figure fill final fit five flow focus follow force forget form
    formal forward four free fresh front full fun funny future general glad green ground group grow
    guess guy half hand handle happy hard head hear heavy high hint hit hold hope hour huge idea
    imagine important include increase info information inside instead interest join jump key kill
    large late lead learn least leave left length less letter level life light limit link listen
    live local lose love low main manage mark match matter meet middle miss mistake mode model
    month name natural near necessary nine normal note notice offer old option order original
    outside overall part pass past pattern pause people perhaps person pick piece place plain plan
    play position possible power prepare present press pretty previous process proper provide
    purpose quick quiet quite random range rate rather reach real reason receive recent record red
    reduce reference regular remain reply report rest role root round row rule safe scale screen
    section select send sense separate serious seven several shape share side sign similar since
    single situation six size small solution solve sound source space speak special specific speed
    spell square stand standard state stay straight strange strong structure style subject suggest
    support suppose system team ten term third though three throw title together tone tool top
    topic total touch track trouble turn twice two understand upper user usual view walk watch week
    weekend weird white whole wide wish wonder world worry worse worth year yet
    解决 开心 高兴 愉快 快乐 周末 星期 小时 分钟 天气 名字 用户 方式 方面 办法 方案 想法 建议 意见
    情况 原因 理由 关系 部分 地方 位置 方向 过程 流程 系统 功能 作用 效果 影响 目的 要求 条件 标准
    规则 信息 消息 主题 标题 重点 细节 数字 数量 大小 长度 速度 颜色 红色 蓝色 绿色 白色 黑色 图片
    按钮 页面 界面 语法 语气 说法 概念 定义 原理 逻辑 结构 选择 决定 确定 确认 发现 发生 出现 进行
    使用 提供 得到 增长 减少 提高 改变 变成 成为 表示 表达 理解 注意 考虑 准备 希望 喜欢 相信 同意
    结束 回来 回去 出来 出去 起来 下来 过来 过去 离开 休息 重要 主要 一般 普通 正常 正确 正式 容易
    复杂 清楚 具体 基本 直接 随机 全部 所有 其他 不同 相同 大家 别人 世界 生活 好久 马上 终于 大概
""")
