"""Words that name no topic. They are searched for, but count for little in automatic recall.

The lists are frozen. It is an entry's cues that say when it matters.
"""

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
